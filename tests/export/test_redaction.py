import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from affray.case.records import MarkKind
from affray.case.redactions import RedactionEdit
from affray.core.errors import AffrayError
from affray.core.geometry import Box
from affray.core.span import Span
from affray.export.clips import plan_clip
from affray.export.destination import Destination
from affray.export.exhibit import PLAIN, Style
from affray.export.redaction import Mask
from affray.export.reel import Reel
from affray.export.tracking import KEY_TOLERANCE, fewest_keys, follow, track
from affray.footage.index import Overrides
from affray.review.items import Place
from affray.review.redacting import redactions_of, save_edits
from affray.workflows.exporting import case_excerpts, case_exhibit, export_clip, export_still
from affray.workflows.reporting import export_package, export_report
from tests.export.faces import add_two_cameras, face_at, scene, shows_face
from tests.export.playing import first_clip, pdf_pictures, play
from tests.videos import write_video

EVERY_FRAME = range(60)


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    return write_video(tmp_path_factory.mktemp("face") / "face.mp4", 60, draw=scene)


@pytest.fixture
def key(review, source):
    """A recording with an incident, and the face boxed throughout."""
    [key] = review.add([source]).recordings.values()
    review.verdicts.add([Place(key, Span(1, 5))], MarkKind.INCIDENT)
    box(review, key, EVERY_FRAME, EVERY_FRAME)
    return key


def box(review, key, frames, cleared):
    """Box the face on `frames`, in place of any box before."""
    mask = Mask({number: face_at(number) for number in (0, 58, 59)}, frames)
    records = review.case.records
    edit = RedactionEdit(
        key,
        added=(mask.saved(review.index(key).shape),),
        removed=redactions_of(records, key).boxes,
        withdrawn=(EVERY_FRAME,),
        cleared=(cleared,),
    )
    save_edits(review.case, [edit], records)


def clip_of(review, key, path, style=PLAIN):
    clip = plan_clip([case_exhibit(review, key).during(Span(1, 5))], style)
    export_clip(review, clip, Destination(path))
    return play(path)


@pytest.mark.parametrize("redacted", [True, False])
def test_no_picture_in_a_package_shows_what_is_boxed(redacted, review, key, tmp_path):
    folder = tmp_path / "package"
    export_package(review, folder, Style(caption=True, redacted=redacted, lead_in=1, lead_out=1))
    pictures = [
        *play(first_clip(folder)).pictures,
        *(cv2.imread(str(path))[..., ::-1] for path in (folder / "stills").iterdir()),
        *pdf_pictures(folder / "report.pdf"),
    ]
    assert [shows_face(picture) for picture in pictures] == [not redacted] * (60 + 3 + 4)


def test_a_still_and_a_report_are_redacted_unless_asked_otherwise(review, key, tmp_path):
    export_still(review, case_exhibit(review, key), 2.0, Destination(tmp_path / "a.png"))
    export_report(review, Destination(tmp_path / "a.pdf"))
    pictures = [cv2.imread(str(tmp_path / "a.png"))[..., ::-1], *pdf_pictures(tmp_path / "a.pdf")]
    assert [shows_face(picture) for picture in pictures] == [False] * 5


@pytest.mark.parametrize("overrides", [{"rotation": 90}, {"rotation": 270, "aspect": 2.0}])
def test_boxes_stay_on_what_they_hide_when_the_picture_is_turned(overrides, review, key, tmp_path):
    review.settings.set_overrides(key, Overrides(**overrides))
    assert not any(map(shows_face, clip_of(review, key, tmp_path / "a.mp4").pictures))


def test_sound_that_was_never_there_is_not_said_to_be_removed(review, key, tmp_path):
    [row] = export_package(review, tmp_path / "package").dossier.clips
    assert row.form == "re-encoded, redacted"


def test_a_box_ends_where_the_reviewer_ended_it(review, key, tmp_path):
    box(review, key, range(30), cleared=EVERY_FRAME)
    pictures = clip_of(review, key, tmp_path / "a.mp4").pictures
    assert [shows_face(picture) for picture in pictures] == [False] * 20 + [True] * 20


def test_packets_are_not_copied_if_a_box_lies_between_keyframe_and_clip(review, key, tmp_path):
    box(review, key, range(2, 5), cleared=EVERY_FRAME)
    with pytest.raises(AffrayError, match="redaction boxes"):
        clip_of(review, key, tmp_path / "a.mp4", Style(original=True))


def test_a_box_glides_between_keys_and_holds_beyond_them():
    mask = Mask({10: Box(0, 0, 10, 10), 20: Box(100, 50, 30, 10)}, range(5, 25))
    boxes = [mask.box_at(number) for number in (4, 5, 12, 24, 25)]
    assert boxes == [None, Box(0, 0, 10, 10), Box(20, 10, 14, 10), Box(100, 50, 30, 10), None]


@pytest.mark.parametrize("numbers", [range(60), range(59, -1, -1)])
def test_tracking_follows_either_way_across_a_file_join(numbers, review, tmp_path):
    places = [Place(key, Span(0, 3)) for key in add_two_cameras(review, tmp_path)[:2]]
    reel = Reel(case_excerpts(review, places), review.refresh())
    path = dict(track(reel, face_at(numbers[0]), numbers))
    assert list(path) == list(numbers)
    assert max(np.abs(np.subtract(path[n], face_at(n))).max() for n in numbers) <= 2


def test_tracking_stops_once_the_face_is_gone():
    pictures = [scene(number) for number in range(10)] + [np.full_like(scene(0), 110)] * 10
    assert list(dict(follow(face_at(0), enumerate(pictures)))) == list(range(10))


@given(st.lists(st.tuples(st.integers(0, 50), st.integers(0, 50)), min_size=1, max_size=40))
def test_thinned_keys_stay_on_the_path(corners):
    path = {number: Box(x, y, 10, 10) for number, (x, y) in enumerate(corners)}
    mask = Mask(fewest_keys(path), EVERY_FRAME)
    assert all(np.abs(np.subtract(mask.box_at(n), path[n])).max() <= KEY_TOLERANCE for n in path)
