"""Once a case has any redaction, only cleared frames leave it."""

import json

import pytest

from affray.case.records import MarkKind
from affray.core.errors import AffrayError
from affray.core.geometry import Box
from affray.core.progress import silent
from affray.core.span import Span
from affray.export import gate
from affray.export.clips import plan_clip
from affray.export.destination import Destination
from affray.export.exhibit import PLAIN, Style
from affray.export.gate import NotCleared
from affray.review.items import Place
from affray.review.session import Review
from affray.workflows import redacting
from affray.workflows.exporting import case_excerpts, case_exhibit, export_clip, export_still
from affray.workflows.reporting import export_package, export_report
from tests.export.faces import add_two_cameras, shows_face
from tests.export.playing import loud, pdf_pictures, pdf_text, play

FACE_PATH = Box(5, 45, 155, 65)


@pytest.fixture
def keys(review, tmp_path):
    return add_two_cameras(review, tmp_path)


@pytest.fixture
def out(tmp_path):
    (folder := tmp_path / "out").mkdir()
    return folder


def excerpt(review, key, start, end):
    return case_exhibit(review, key).during(Span(start, end))


def hide(review, key, start, end, boxes=(FACE_PATH,)):
    redacting.clear(review, excerpt(review, key, start, end), boxes)


def clip(review, out, *places, style=PLAIN, progress=silent):
    places = [Place(key, Span(start, end)) for key, start, end in places]
    planned = plan_clip(case_excerpts(review, places, redacted=style.redacted), style)
    export_clip(review, planned, Destination(out / "a.mp4", overwrite=True), progress)
    return out / "a.mp4"


def refused(export, *arguments, **options):
    with pytest.raises(NotCleared) as refusal:
        export(*arguments, **options)
    return [(it.exhibit.recording, it.frames) for it in refusal.value.uncleared]


def last_logged(review):
    return review.case.entries()[-1].fields["details"]


def test_a_clip_is_refused_past_a_join_a_box_or_a_camera(review, keys, out):
    first, second, other = keys
    hide(review, first, 1, 3)
    assert refused(clip, review, out, (first, 2, 3), (second, 0, 1)) == [(second, range(10))]
    assert refused(clip, review, out, (other, 1, 2)) == [(other, range(10, 20))]
    assert refused(clip, review, out, (first, 1, 2), style=Style(lead_in=0.1)) == [
        (first, range(9, 10))
    ]
    assert not list(out.iterdir())
    hide(review, second, 0, 1)
    pictures = play(clip(review, out, (first, 2, 3), (second, 0, 1))).pictures
    assert [shows_face(picture) for picture in pictures] == [False] * 20


def test_a_still_just_after_a_box_is_refused_by_name(review, keys, out):
    hide(review, keys[2], 1, 2)
    with pytest.raises(NotCleared, match=r"0:00:02.000 to 0:00:02.100 of ch2_\d+.mov: frame 20"):
        export_still(review, case_exhibit(review, keys[2]), 2.0, Destination(out / "a.png"))
    export_still(review, case_exhibit(review, keys[2]), 1.99, Destination(out / "a.png"))


def test_the_frames_that_a_copy_drags_in_must_be_cleared(review, keys, out):
    hide(review, keys[0], 0, 1)
    hide(review, keys[2], 2.5, 3, boxes=())
    original = Style(original=True)
    assert refused(clip, review, out, (keys[2], 2.5, 3), style=original) == [
        (keys[2], range(20, 25))
    ]
    hide(review, keys[2], 2, 2.5, boxes=())
    assert len(play(clip(review, out, (keys[2], 2.5, 3), style=original)).pictures) == 10


def test_no_way_through_the_gate_lets_uncleared_frames_out(review, keys, out):
    hide(review, keys[0], 0, 1)
    hide(review, keys[2], 2.5, 3, boxes=())
    bare, options = excerpt(review, keys[2], 0, 1), {"sound": None, "progress": silent}
    assert refused(next, gate.frames([bare]))
    assert refused(gate.encode, [bare], [0.0], out / "a", caption=False, **options)
    assert refused(gate.copy, excerpt(review, keys[2], 2.5, 3), out / "a", ".mp4", **options)
    assert not list(out.iterdir())


def test_a_package_names_every_view_bookmark_and_lead_at_once(review, keys, out):
    first, second, other = keys
    review.verdicts.add([Place(first, Span(2, 3)), Place(second, Span(0, 1))], MarkKind.INCIDENT)
    review.verdicts.add([Place(other, Span(2, 3))], MarkKind.INCIDENT)
    review.verdicts.add([Place(other, Span(5, 5.1))], MarkKind.BOOKMARK)
    hide(review, first, 2, 3)
    style = Style(lead_out=0.5)
    stretches = refused(export_package, review, out / "package", style)
    assert set(stretches) == {(second, range(15)), (other, range(20, 35)), (other, range(50, 56))}
    assert (other, range(50, 51)) in refused(export_report, review, Destination(out / "a.pdf"))
    assert not list(out.iterdir())
    for key, frames in stretches:
        hide(review, key, frames.start / 10, frames.stop / 10)
    export_package(review, out / "package", style)
    clips = list((out / "package/clips").iterdir())
    pictures = [picture for path in clips for picture in play(path).pictures]
    assert len(pictures) == 25 + 15 + 6
    assert not any(map(shows_face, [*pictures, *pdf_pictures(out / "package/report.pdf")]))
    assert [loud(path) for path in clips] == [None] * 3


def test_clearing_alone_restricts_nothing(review, keys, out):
    hide(review, keys[0], 0, 1, boxes=())
    assert any(loud(clip(review, out, (keys[2], 1, 2))))
    assert last_logged(review)["redaction"] == "none"


def test_a_recording_cannot_be_taken_out_until_its_boxes_are_removed(review, keys):
    hide(review, keys[2], 0, 1)
    with pytest.raises(AffrayError, match="has redaction boxes"):
        review.settings.remove(keys[1:])
    assert list(review.case.refresh().recordings) == keys
    redacting.remove_boxes(review, keys[2], [1])
    review.settings.remove(keys[1:])
    assert list(review.case.refresh().recordings) == keys[:1]


def test_boxes_of_a_recording_that_an_older_release_took_out_keep_the_rule_on(review, keys, out):
    hide(review, keys[2], 0, 1)
    recording = review.case.recording(keys[2])
    with review.case.change() as change:
        change.delete(recording)
        change.log("removed", recording=recording.id, path=recording.path)
    [again] = review.add([recording.path]).recordings.values()
    assert refused(clip, review, out, (again, 1, 2))


@pytest.mark.parametrize("original", [False, True])
def test_sound_is_left_out_unless_kept_and_then_muted_in_part(original, review, keys, out):
    key = keys[2]
    hide(review, key, 0, 6, boxes=())
    redacting.mute(review, excerpt(review, key, 3.2, 3.7), Span(3.2, 3.7))
    assert loud(clip(review, out, (key, 2, 5), style=Style(original=original))) is None
    assert (last_logged(review)["sound"], last_logged(review)["muted"]) == (False, False)
    kept = loud(clip(review, out, (key, 2, 5), style=Style(original=original, sound=True)))
    assert [tenth for tenth, heard in enumerate(kept) if heard] == [10, 11, 17, 18, 19]
    assert (last_logged(review)["sound"], last_logged(review)["muted"]) == (True, True)
    bare = loud(clip(review, out, (key, 2, 5), style=Style(original=original, redacted=False)))
    assert sum(bare) == 10


@pytest.mark.parametrize("boxed", [0, 2], ids=["another camera", "these frames"])
def test_a_box_added_while_a_clip_is_written_stops_it(boxed, review, keys, out):
    def add_box(done, step):
        if step == "Encoding the clip":
            with Review(review.case.folder) as other:
                hide(other, keys[boxed], 1, 2)

    with pytest.raises(AffrayError, match="redactions"):
        clip(review, out, (keys[2], 1, 2), progress=add_box)
    assert not list(out.iterdir())


def test_a_box_added_after_a_packages_clip_stops_the_package(review, keys, out):
    review.verdicts.add([Place(keys[2], Span(1, 2))], MarkKind.INCIDENT)
    hide(review, keys[2], 0, 6, boxes=())
    hide(review, keys[0], 0, 1)

    def add_box(done, step):
        if step == "Saving the report":
            hide(review, keys[2], 1, 1.1)

    with pytest.raises(AffrayError, match="changed meanwhile"):
        export_package(review, out / "package", progress=add_box)
    assert not list(out.iterdir())


def test_the_log_and_the_report_say_what_was_done(review, keys, out):
    key = keys[2]
    review.verdicts.add([Place(key, Span(2, 3))], MarkKind.INCIDENT)
    hide(review, key, 1, 2)
    hide(review, key, 2, 3, boxes=())

    def said():
        return last_logged(review)["redacted"], last_logged(review)["redaction"]

    clip(review, out, (key, 1, 3), style=Style(redacted=False))
    assert said() == (False, "ignored")
    export_report(review, Destination(out / "bare.pdf"), redacted=False)
    assert said() == (False, "ignored")
    assert "The pictures here are not redacted" in pdf_text(out / "bare.pdf")
    export_report(review, Destination(out / "a.pdf"))
    assert said() == (False, "applied")
    assert "(re-encoded, unredacted)" in pdf_text(out / "a.pdf")
    export_package(review, out / "package", Style(lead_in=1))  # only the lead-in has a box
    tables = json.loads((out / "package/tables/report.json").read_bytes())
    assert tables["case"]["redacted"]
    assert [row["form"] for row in tables["clips"]] == ["re-encoded, redacted, sound removed"]
    assert not any("redacted" in row["form"] for row in tables["stills"])
