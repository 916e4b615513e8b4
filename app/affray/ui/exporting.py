"""Hands what is chosen to the export dialogs, which load only when they are first needed."""

from collections.abc import Sequence

from affray.review.items import Place
from affray.ui.actions import Actions
from affray.ui.controller import CaseController
from affray.ui.player.playhead import Playhead
from affray.ui.selection import Selection


def bind_exports(
    controller: CaseController, playhead: Playhead, selection: Selection, actions: Actions
) -> None:
    parent, review = controller.widget, controller.review

    def stretch() -> Sequence[Place]:
        if not selection.places:
            controller.say("Choose a flag or an incident first, or mark a stretch with I and O.")
        return selection.places

    def clip() -> None:
        from affray.ui.export.clip import ClipDialog

        if places := stretch():
            ClipDialog(parent, review, places).open()

    def redaction() -> None:
        from affray.ui.export.redacting import redact

        if places := stretch():
            item = None if selection.marked else selection.current
            linked = [it.parts for it in review.board.views(item)] if item else []
            redact(parent, review, [places, *linked])

    def report() -> None:
        from affray.ui.export.report import ReportDialog

        ReportDialog(parent, review).open()

    def package() -> None:
        from affray.ui.export.report import PackageDialog

        PackageDialog(parent, review).open()

    def compilation() -> None:
        from affray.ui.export.compilation import CompilationDialog

        CompilationDialog(parent, review).open()

    def handover() -> None:
        from affray.ui.export.handover import HandoverDialog

        HandoverDialog(parent, review).open()

    exports = {
        actions.export_clip: clip,
        actions.redact: redaction,
        actions.export_report: report,
        actions.export_package: package,
        actions.export_compilation: compilation,
        actions.handover: handover,
    }
    actions.bind(dict.fromkeys(exports, playhead.pause))
    actions.bind(exports)
