"""The sequence of events, in the report and as one video."""

import csv
from itertools import groupby, pairwise

import av
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from affray.case.identification import PointerKind
from affray.case.records import MarkKind
from affray.core.errors import AffrayError, Cancelled
from affray.core.files import sha256
from affray.core.geometry import Box
from affray.core.span import Span
from affray.export.destination import Destination
from affray.export.exhibit import PLAIN, Style
from affray.export.gate import NotCleared
from affray.export.passages import LONGEST_BLANK, TOGETHER, Passage, TimedRun
from affray.export.privacy import Privacy
from affray.footage.index import Overrides
from affray.review.items import Place
from affray.review.sequence import sequence_of
from affray.workflows import redacting
from affray.workflows.compiling import export_compilation, plan_compilation, table_beside
from affray.workflows.exporting import case_exhibit, file_exhibit
from affray.workflows.reporting import export_report
from tests.export.faces import point_at_face, scene
from tests.export.playing import loud, pdf_pictures, pdf_text, play
from tests.export.test_pointers import yellow
from tests.videos import number_of, write_video

SIZE = 96, 72


def add(review, path, frames=30, **options):
    [key] = review.add([write_video(path, frames, size=SIZE, **options)]).recordings.values()
    return key


def mark(review, *places, kind=MarkKind.INCIDENT, note=""):
    return review.verdicts.add([Place(key, Span(*span)) for key, *span in places], kind, note)


@pytest.fixture
def keys(review, tmp_path):
    """One camera in two files, and another at 7 frames a second whose clock is a minute fast."""
    first = add(review, tmp_path / "ch01_20260314093000.mp4", sound="aac")
    second = add(review, tmp_path / "ch01_20260314093003.mp4", 31)
    other = add(review, tmp_path / "ch02_20260314093101.mp4", 28, rate=7)
    review.settings.set_clock(review.board.sources[other].camera.id, 60, None)
    return first, second, other


@pytest.fixture
def views(review, keys):
    """A blow that both cameras see across the join, after an arrival that the fast one sees."""
    first, second, other = keys
    blow = [mark(review, (first, 2.5, 3), (second, 0, 0.5), note="A blow")]
    blow = review.verdicts.link([*blow, mark(review, (other, 2, 3))])
    mark(review, (other, 0, 0.4), kind=MarkKind.BOOKMARK, note="He arrives")
    return blow


@pytest.fixture
def compiled(review, tmp_path):
    def compile_(style=PLAIN):
        path = tmp_path / "out.mp4"
        export_compilation(review, plan_compilation(review, style), Destination(path))
        with table_beside(path).open(encoding="utf-8-sig") as table:
            return path, list(csv.DictReader(table))

    return compile_


def tiles_of(path, rows):
    """For each row with a source: the row, and that tile's picture as the video has it."""
    by_frame = {int(n): list(its) for n, its in groupby(rows, lambda row: row["video_frame"])}
    with av.open(str(path)) as file:
        for number, frame in enumerate(file.decode(video=0)):
            here = by_frame.pop(number)
            assert frame.time == pytest.approx(float(here[0]["video_time"]), abs=1e-3)
            if here[0]["tile"]:
                tiles = np.array_split(frame.to_ndarray(format="gray"), len(here), axis=1)
                yield from ((r, cropped(t)) for r, t in zip(here, tiles, strict=True) if r["frame"])
    assert not by_frame


def cropped(tile):
    """The picture is the widest grey part, and its bars take the eighth above that."""
    grey = (tile > 95) & (tile < 125)
    rows = np.flatnonzero(grey.mean(axis=1) > 0.5)
    columns = np.flatnonzero(grey[rows[0] + 4])
    top = rows[0] - (rows[-1] - rows[0]) // 7
    return tile[max(top, 0) : rows[-1], columns[0] : columns[-1] + 1]


def shown(rows, shows, **wanted):
    """Each source frame in order, with when it first appears."""
    rows = [it for it in rows if it["shows"] == shows and wanted.items() <= it.items()]
    runs = groupby(rows, lambda row: (row["source"], int(row["frame"])))
    return {frame: float(next(its)["video_time"]) for frame, its in runs}


def test_every_frame_is_what_the_table_says_and_views_are_in_step(review, views, compiled):
    review.verdicts.set_slow_repeat(views, True)
    path, rows = compiled()
    tiles = list(tiles_of(path, rows))
    assert tiles and all(number_of(picture) == int(row["frame"]) for row, picture in tiles)
    assert list(shown(rows, "footage", event="1")) == [("S3", 0), ("S3", 1), ("S3", 2)]
    joined = [("S1", n) for n in range(25, 30)] + [("S2", n) for n in range(5)]
    for shows, slowing in [("footage", 1), ("slow repeat", 4)]:
        left, right = (shown(rows, shows, event="2", tile=tile) for tile in "12")
        assert (list(left), list(right)) == (joined, [("S3", n) for n in range(14, 21)])
        assert np.diff(list(left.values())) == pytest.approx(0.1 * slowing, abs=TOGETHER)
        assert right["S3", 14] == pytest.approx(left["S2", 0], abs=1e-3)
    row = next(it for it in rows if (it["source"], it["frame"]) == ("S3", "14"))
    assert (row["clock"], row["time"]) == ("2026-03-14 09:30:03.000", "2.0")
    assert row["source_sha256"] == sha256(path.with_name(row["file"]))
    logged = review.case.entries()[-1].fields
    assert logged["action"] == "export compilation"
    hashes = logged["details"]["sha256"], logged["details"]["table_sha256"]
    assert hashes == (sha256(path), sha256(table_beside(path)))
    export_report(review, Destination(path.with_suffix(".pdf")))
    assert all(digest in pdf_text(path.with_suffix(".pdf")) for digest in hashes)
    log = review.case.entries()  # both files hold words that a guess could be tried against
    assert not any(digest in entry.text for entry in Privacy(log).log(log) for digest in hashes)


def test_pointers_are_drawn_where_the_table_says(review, tmp_path, compiled):
    [key] = review.add([write_video(tmp_path / "face.mp4", 4, draw=scene)]).recordings.values()
    mark(review, (key, 0, 0.4))
    point_at_face(review, key, PointerKind.CIRCLE, range(1, 3))
    path, rows = compiled(Style(pointers=True))
    drawn = [bool(yellow(picture).any()) for picture in play(path).pictures[-4:]]
    assert drawn == [row["pointers"] == "True" for row in rows[-4:]] == [False, True, True, False]


def test_sound_goes_with_its_picture_and_is_silent_where_muted(review, keys, compiled):
    mark(review, (keys[0], 0.5, 2.5))
    exhibit = case_exhibit(review, keys[0])
    redacting.clear(review, exhibit.during(Span(0, 3)), [])
    redacting.mute(review, exhibit.during(Span(1.6, 2)), Span(1.6, 2))
    assert not plan_compilation(review).keeps_sound
    path, rows = compiled(Style(sound=True))
    tone = round(shown(rows, "footage")["S1", 10] * 10)
    assert np.flatnonzero(loud(path)).tolist() == list(range(tone, tone + 6))


def test_only_cleared_frames_go_out_with_their_boxes_filled(review, keys, compiled, tmp_path):
    mark(review, (keys[0], 1, 1.2))
    mark(review, (keys[2], 1, 1.2))
    box = Box(40, 20, 16, 10)
    redacting.clear(review, case_exhibit(review, keys[0]).during(Span(1, 2)), [box])
    with pytest.raises(NotCleared, match="ch02"):
        compiled()
    assert not list(tmp_path.glob("out.*"))
    redacting.clear(review, case_exhibit(review, keys[2]).during(Span(1, 2)), [])
    found = {
        (row["source"], row["redacted"], picture[len(picture) // 3, picture.shape[1] // 2] < 30)
        for row, picture in tiles_of(*compiled())
    }
    assert found == {("S1", "True", True), ("S3", "False", False)}


@pytest.mark.parametrize("trouble", [Cancelled, AffrayError])
def test_a_cancel_or_a_late_box_leaves_nothing(review, keys, tmp_path, trouble):
    mark(review, (keys[0], 1, 1.2))
    mark(review, (keys[1], 1, 1.2))
    (folder := tmp_path / "out").mkdir()

    def meddle(done, step):
        if done > 0.95 and trouble is Cancelled:
            raise Cancelled
        if done > 0.95 and not case_exhibit(review, keys[0]).redaction.masks:
            for key in keys[:2]:
                boxes = [Box(0, 0, 9, 9)] * (key == keys[0])
                redacting.clear(review, case_exhibit(review, key).during(Span(1, 2)), boxes)

    with pytest.raises(trouble):
        export_compilation(review, plan_compilation(review), Destination(folder / "a.mp4"), meddle)
    assert not list(folder.iterdir())
    assert review.case.entries()[-1].fields["action"] == "compilation abandoned"


def test_what_cannot_be_compiled_is_refused(review, keys, compiled, tmp_path):
    with pytest.raises(AffrayError, match="nothing to compile"):
        compiled()
    mark(review, (keys[0], 1, 2))
    (table := tmp_path / "out.frames.csv").write_text("mine")
    with pytest.raises(AffrayError, match="csv exists"):
        compiled()
    assert table.read_text() == "mine"
    table.unlink()
    (tmp_path / "ch01_20260314093000.mp4").unlink()
    with pytest.raises(AffrayError, match="missing"):
        compiled()


def test_views_whose_clocks_do_not_meet_are_not_shown_as_if_in_step(review, keys, tmp_path):
    clockless = add(review, tmp_path / "yard.mp4", 10)
    review.settings.set_clock(review.board.sources[keys[2]].camera.id, 0, None)
    review.verdicts.link([mark(review, (key, 0, 1)) for key in (keys[0], keys[2], clockless)])
    assert [len(it.views) for it in plan_compilation(review).passages] == [1, 1, 1]


def test_cameras_line_up_when_only_one_names_its_zone(review, keys, views):
    review.settings.set_clock(review.board.sources[keys[0]].camera.id, 0, "Asia/Tokyo")
    assert [len(it.views) for it in plan_compilation(review).passages] == [1, 2]


@pytest.mark.parametrize("name", ["damaged-middle.mp4", "recording-gap.ts"])
def test_damage_and_gaps_are_shown_as_no_picture(review, recorder_files, name):
    [key] = review.add([recorder_files / name]).recordings.values()
    index = review.index(key)
    [gap] = index.gaps
    mark(review, (key, gap.start - 0.5, gap.end + 0.5))
    [passage] = plan_compilation(review).passages
    [blank] = [beat.span for beat in passage.beats() if not any(beat.shown)]
    assert blank.length == pytest.approx(min(gap.span.length, LONGEST_BLANK), abs=0.11)
    times = [index.times[it.frame] for beat in passage.beats() for it in beat.shown if it]
    assert not any(gap.start + 1e-3 < time < gap.end - 1e-3 for time in times)


@pytest.fixture(scope="module")
def uneven(recorder_files):
    return file_exhibit(recorder_files / "variable-rate.mp4")


@given(st.lists(st.tuples(st.floats(0, 8), st.floats(0, 1)), min_size=1, max_size=4), st.booleans())
def test_no_frame_is_dropped_and_none_is_out_of_step(uneven, starts, slow):
    runs = [TimedRun(uneven.during(Span(at, at + 2)), start) for at, start in starts]
    passage = Passage(tuple((run,) for run in runs), "", 4 if slow else 1)
    beats, origin = list(passage.beats()), min(run.start for run in runs)
    assert all(a.span.end == b.span.start and a.span.length > 0 for a, b in pairwise(beats))
    for place, run in enumerate(runs):
        firsts = {it.frame: b.span.start for b in beats[::-1] if (it := b.shown[place])}
        assert sorted(firsts) == list(run.excerpt.frames)
        for frame, time in firsts.items():
            due = run.start - origin + uneven.index.times[frame] - run.excerpt.span.start
            assert time == pytest.approx(due * passage.slowing, abs=TOGETHER)


def test_the_report_opens_with_the_sequence(review, keys, views, tmp_path):
    review.verdicts.toggle_picture(views, keys[1], 0.3)
    aside = mark(review, (keys[0], 0, 0.1), kind=MarkKind.BOOKMARK, note="An aside")
    review.verdicts.set_in_sequence([aside], False)
    dossier = export_report(review, Destination(tmp_path / "a.pdf"))
    text = pdf_text(tmp_path / "a.pdf")
    opening = text[: text.index("Summary")]
    told = ["S3 ch02 ch02_2026", "09:30:01", "He arrives", "S3, 0:00", "09:30:02", "A blow"]
    assert [opening.index(it) for it in told] == sorted(opening.index(it) for it in told)
    assert "2026-03-14 09:30:03.300 ch01, S2, 0:00:00.300, frame 3" in opening
    assert "An aside" not in opening and "described below: Bookmark 1" in opening
    assert [number_of(it) for it in pdf_pictures(tmp_path / "a.pdf")[:2]] == [0, 3]
    rows = [(it.event, it.source, it.chosen_frames) for it in dossier.sequence]
    assert rows == [(1, "S3", ""), (2, "S1", ""), (2, "S2", "3"), (2, "S3", "")]


def test_a_chosen_picture_stays_on_its_frame_and_within_its_event(review, keys):
    def pictures():
        return [(it.first, it.span.start) for it in sequence_of(review.refresh())[0].pictures]

    item = mark(review, (keys[0], 1, 2))
    with pytest.raises(AffrayError, match="not part of the event"):
        review.verdicts.toggle_picture([item], keys[0], 2.0)
    for time in (1.8, 1.2, 1.5, 1.5):
        review.verdicts.toggle_picture([item], keys[0], time)
    review.verdicts.trim(item, [Place(keys[0], Span(1, 1.5))])
    assert pictures() == [(12, 1.2)]
    review.verdicts.undo()
    review.settings.set_overrides(keys[0], Overrides(rate=5))
    assert pictures() == [(12, 2.4), (18, 3.6)]
