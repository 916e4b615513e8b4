"""The whole path, with every part real: open, scan, judge, restart and export."""

from pypdf import PdfReader
from PySide6.QtCore import Qt

from affray import demo
from affray.case.records import MarkKind
from affray.footage.index import read_index
from affray.learn import library
from affray.ui.selection import LEAD_SECONDS


def test_from_a_dropped_file_to_a_clip_and_a_report(user, tmp_path):
    scene = demo.scene_path()

    # 1. It shows and plays, while a scan runs.
    assert user.drop(scene) == Qt.DropAction.CopyAction
    user.until(lambda: user.station and user.station.wall.active.image)
    user.until(lambda: user.station.scan_bar.words.text().startswith("Scanning"))
    assert user.station.scan_bar.bar.isVisible()
    user.until(lambda: user.playhead.moment.time > 0.3)
    user.press("Space")
    user.until(lambda: user.station.scan_bar.words.text() == "30 s analysed")

    # 2 and 3. The fight is flagged, and a click on the list or the timeline plays it.
    fight = user.rows[0]
    assert fight.parts[0].span.overlap(demo.FIGHT) > 2
    user.click_row(0)
    assert user.playhead.moment.time == fight.start - LEAD_SECONDS
    user.press("Space", "Esc")
    user.go_to(0)
    lanes = user.station.timeline.lanes
    user.click(lanes, lanes.rect_of(fight.parts[0]).center().toPoint())
    assert user.playhead.moment.time == fight.start - LEAD_SECONDS
    user.until(lambda: user.station.wall.active.box)

    # 4. One key each. Both verdicts reach the library, and outlast a restart.
    user.press("Y")
    user.go_to(1)
    user.press("I")
    user.go_to(4)
    user.press("O", "N")
    user.until(lambda: sorted(clip.incident for clip in library.clips()) == [False, True])
    user.quit()
    user.start()
    user.open(scene)
    kinds = [item.kind for item in user.rows]
    assert kinds.count(MarkKind.INCIDENT) == kinds.count(MarkKind.FALSE_ALARM) == 1

    # 5. A clip and a report.
    clip, report = tmp_path / "fight.mp4", tmp_path / "report.pdf"
    user.click_row(kinds.index(MarkKind.INCIDENT))
    for key, path in [("E", clip), ("Ctrl+R", report)]:
        user.press(key)
        user.type(str(path), into=user.dialog().path)
        user.press("Return")
        user.until(lambda path=path: path.name in user.window.statusBar().currentMessage())
    assert read_index(clip).duration >= fight.length
    assert scene.name in "".join(page.extract_text() for page in PdfReader(report).pages).replace(
        "\n", ""
    )
