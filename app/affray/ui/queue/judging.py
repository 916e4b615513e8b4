"""Verdicts, marks, trims, links and undo: what the review keys do."""

from collections.abc import Callable, Sequence

from PySide6.QtCore import QObject

from affray.case.records import MarkKind
from affray.review.items import Item, Place
from affray.review.lanes import Moment
from affray.ui.actions import Actions
from affray.ui.controller import CaseController
from affray.ui.messages import ask
from affray.ui.player.playhead import Playhead
from affray.ui.player.wall import CameraWall
from affray.ui.player.watching import Watching
from affray.ui.queue.panel import QueuePanel
from affray.ui.selection import Selection, between
from affray.ui.wording import KINDS, counted, describe, length

_BOOKMARK_SECONDS = 2.0
_MOST_UNWATCHED = 20.0  # seconds of a flag that may be confirmed unseen without a question
_HOW_TO_MARK = "mark a stretch of one camera with I and O"


class Judging(QObject):
    def __init__(
        self,
        controller: CaseController,
        playhead: Playhead,
        selection: Selection,
        wall: CameraWall,
        watching: Watching,
        queue: QueuePanel,
        actions: Actions,
    ) -> None:
        super().__init__(controller)
        self._controller, self._playhead, self._selection = controller, playhead, selection
        self._wall, self._queue, self._actions = wall, queue, actions
        self._verdicts, self._watching = controller.review.verdicts, watching
        actions.bind(
            {
                actions.incident: lambda: self._judge(MarkKind.INCIDENT),
                actions.false_alarm: lambda: self._judge(MarkKind.FALSE_ALARM),
                actions.unsure: lambda: self._judge(MarkKind.UNSURE),
                actions.bookmark: self._bookmark,
                actions.remove: self._remove,
                actions.mark_in: self._mark_in,
                actions.mark_out: self._mark_out,
                actions.trim: self._trim_to_marks,
                actions.link: self._link,
                actions.undo: lambda: self._reverse(self._verdicts.undo, "Undone"),
                actions.redo: lambda: self._reverse(self._verdicts.redo, "Redone"),
            }
        )
        controller.changed.connect(self._name_steps)
        selection.changed.connect(self._name_steps)
        self._name_steps()

    def trim(self, item: Item, places: Sequence[Place]) -> None:
        self._selection.set_marks(None, None)
        if trimmed := self._controller.edit(lambda: [self._verdicts.trim(item, places)]):
            self._selection.choose(trimmed)

    def _judge(self, kind: MarkKind) -> None:
        selection = self._selection
        if selection.mark_in or selection.mark_out:
            self._add(selection.marked, kind)
        elif selection.current and selection.out_of_sight:
            selection.play(selection.current)
            self._controller.say("Nothing was saved: the chosen flag was not on show. Here it is.")
        elif selection.current and selection.has_grown and kind is MarkKind.FALSE_ALARM:
            selection.play(selection.current)
            self._controller.say("Nothing was saved: the flag has grown. Here is all of it.")
        elif any(item.is_hit for item in selection.items):
            # "Not what I was looking for" must not dismiss a flag that happens to lie there.
            self._controller.say(f"A hit takes no verdict. B bookmarks it; or {_HOW_TO_MARK}.")
        elif items := selection.to_judge():
            if kind is MarkKind.INCIDENT and (unseen := list(filter(self._barely_watched, items))):
                self._ask_before_confirming(items, unseen)
            else:
                self._save_verdict(items, kind)
        else:
            self._controller.say(f"Choose a flag to judge, or {_HOW_TO_MARK}.")

    def _save_verdict(self, items: list[Item], kind: MarkKind) -> None:
        if judged := self._controller.edit(lambda: self._verdicts.judge(items, kind)):
            self._confirm(judged)
            self._selection.choose(judged)
            if following := self._queue.next_open(judged):
                self._selection.play(following)

    def _unwatched_seconds(self, item: Item) -> float:
        return sum(place.span.length for place in self._watching.unwatched(item.parts))

    def _barely_watched(self, item: Item) -> bool:
        most = max(_MOST_UNWATCHED, item.length / 2)
        return item.kind is not MarkKind.INCIDENT and self._unwatched_seconds(item) > most

    def _ask_before_confirming(self, items: list[Item], unseen: list[Item]) -> None:
        def watch_the_rest() -> None:
            self._selection.play(unseen[0])
            self._playhead.seek(Moment(rest.recording, rest.span.start), self._playhead.stop_at)

        rest = self._watching.unwatched(unseen[0].parts)[0]
        whole = sum(item.length for item in unseen)
        watched = max(0.0, whole - sum(map(self._unwatched_seconds, unseen)))
        which = "this flag" if len(items) == 1 else f"{len(unseen)} of these flags"
        question = (
            f"You have watched {length(watched)} of the {length(whole)} of {which}. "
            "The report will give all of it as an incident, and show how much was watched.\n\n"
            "To confirm only a part, cancel, mark it with I and O, and trim with Shift+T."
        )
        answers = {
            "&Watch the rest": watch_the_rest,
            "Confirm an&yway": lambda: self._save_verdict(items, MarkKind.INCIDENT),
        }
        self._playhead.pause()
        ask(self._controller.widget, "Incident", question, answers)

    def _bookmark(self) -> None:
        selection = self._selection
        hits = [item for item in selection.items if item.is_hit]
        if hits and not (selection.marked or selection.out_of_sight):
            if kept := self._controller.edit(lambda: self._verdicts.keep(hits)):
                selection.choose(kept)
                self._confirm(kept)
            return
        here = self._wall.frame()
        later = Moment(here.recording, here.span.start + _BOOKMARK_SECONDS)
        moment = between(self._controller.timeline, Moment(here.recording, here.span.start), later)
        self._add(self._selection.marked or moment, MarkKind.BOOKMARK)

    def _add(self, places: Sequence[Place], kind: MarkKind) -> None:
        topic = self._controller.summary.scoring.id
        if not places:
            self._controller.say(f"There is no footage to mark here: {_HOW_TO_MARK}.")
        elif added := self._controller.edit(
            lambda: [self._verdicts.add(places, kind, topic=topic)]
        ):
            self._selection.set_marks(None, None)
            self._selection.choose(added)
            self._confirm(added)

    def _confirm(self, items: list[Item]) -> None:
        words = describe(self._controller.board, items[0])
        noun = "hit" if items[0].kind is MarkKind.BOOKMARK else "flag"
        what = f"{words.camera}, {words.when}" if len(items) == 1 else counted(len(items), noun)
        self._controller.say(f"Saved as {KINDS[items[0].kind].name.lower()}: {what}")

    def _remove(self) -> None:
        def remove() -> list[Item]:
            self._verdicts.remove(self._selection.items)
            return []

        self._controller.edit(remove)
        self._controller.catch_up()

    def _mark_in(self) -> None:
        recording, span = self._wall.frame()
        self._selection.set_marks(Moment(recording, span.start), self._selection.mark_out)

    def _mark_out(self) -> None:
        recording, span = self._wall.frame()
        self._selection.set_marks(self._selection.mark_in, Moment(recording, span.end))

    def _trim_to_marks(self) -> None:
        """A mark that is not set leaves that end as it is."""
        selection, item = self._selection, self._selection.current
        if not (item and (selection.mark_in or selection.mark_out)):
            return self._controller.say(
                "Choose a flag, then set its new start with I or end with O."
            )
        start = selection.mark_in or Moment(item.recording, item.start)
        end = selection.mark_out or Moment(item.parts[-1].recording, item.parts[-1].span.end)
        return self.trim(item, between(self._controller.timeline, start, end))

    def _link(self) -> None:
        items = self._selection.items
        linked = bool(items) and all(item.link and item.link == items[0].link for item in items)
        change = self._verdicts.unlink if linked else self._verdicts.link
        if self._controller.edit(lambda: change(items)):
            self._selection.choose(list(filter(None, map(self._selection.latest, items))))
            self._controller.say(
                "Unlinked" if linked else "Linked. Press 2 to see views side by side."
            )

    def _reverse(self, step: Callable[[], list[Item]], done: str) -> None:
        if touched := self._controller.edit(step):
            self._controller.catch_up()  # only the board knows what a flag was before its verdict
            self._controller.say(done)
            if item := self._selection.latest(touched[0]):
                self._selection.play(item)

    def _name_steps(self) -> None:
        for action, verb, step in [
            (self._actions.undo, "Undo", self._verdicts.undo_label),
            (self._actions.redo, "Redo", self._verdicts.redo_label),
        ]:
            action.setText(f"{verb} {step}" if step else verb)
            action.setEnabled(step is not None)
