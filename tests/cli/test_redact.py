import pytest

from affray.review.session import open_case, open_paths
from tests.export.faces import scene, shows_face
from tests.export.playing import loud, play
from tests.videos import write_video

REDACT = "redact face.mov --case case"
CLIP = "clip face.mov --case case --overwrite -o a.mp4"


@pytest.fixture(autouse=True)
def case(tmp_path):
    file = write_video(tmp_path / "face.mov", 60, draw=scene, sound="pcm_alaw")
    open_paths([file], case=tmp_path / "case").close()


def test_boxes_clear_their_range_and_no_more(affray, tmp_path):
    assert affray(f"{REDACT} --from 1 --to 2 --box 25,50,30,40 --box 50,50,30,40")[0] == 0
    status, said = affray(f"{CLIP} --from 1 --to 2")
    assert (status, "boxes are filled. The sound is left out." in said) == (0, True)
    assert [shows_face(it) for it in play(tmp_path / "a.mp4").pictures] == [False] * 10
    assert loud(tmp_path / "a.mp4") is None
    status, said = affray(f"{CLIP} --from 1 --to 3")
    assert (status, "0:00:02.000 to 0:00:03.000 of face.mov" in said) == (1, True)
    assert "filled" not in said
    assert "UNREDACTED" in affray(f"{CLIP} --from 1 --to 3 --unredacted")[1]
    assert affray(f"{REDACT} --from 0:00:02.000 --to 0:00:03.000 --clear")[0] == 0
    assert affray(f"{CLIP} --from 1 --to 3")[0] == 0
    assert affray(f"{REDACT} --from 2.5 --to 3 --unclear")[0] == 0
    assert affray(f"{CLIP} --from 1 --to 3")[0] == 1


def test_sound_is_muted_kept_and_unmuted(affray, tmp_path):
    affray(f"{REDACT} --from 1 --to 2 --box 0,0,192,144 --mute")
    affray(f"{REDACT} --from 1.5 --to 2 --unmute")
    assert "except where it is muted" in affray(f"{CLIP} --from 1 --to 2 --keep-sound")[1]
    assert loud(tmp_path / "a.mp4")[:10] == [False] * 5 + [True] * 5


def test_a_box_is_listed_and_its_removal_unclears_its_frames(affray):
    affray(f"{REDACT} --from 1 --to 2 --box 1,2,3,4")
    affray(f"{REDACT} --from 2 --to 3 --box 5,6,7,8")
    assert affray(f"{REDACT} --list")[1].splitlines() == [
        "Box 1 at 1,2,3,4: 0:00:01.000 to 0:00:02.000 of face.mov: frames 10 to 19",
        "Box 2 at 5,6,7,8: 0:00:02.000 to 0:00:03.000 of face.mov: frames 20 to 29",
        "Cleared: 0:00:01.000 to 0:00:03.000 of face.mov: frames 10 to 29",
    ]
    assert affray(f"{REDACT} --remove 1")[1].startswith("Box 1 at 5,6,7,8")
    assert affray(f"{CLIP} --from 1 --to 2")[0] == 1
    assert "any frame can be exported" in affray(f"{REDACT} --remove 1")[1]


@pytest.mark.parametrize(
    ("options", "status", "cause"),
    [
        ("--from 1 --to 2 --box 1,1,9,9 --box 200,0,10,10 --mute", 1, "192 by 144"),
        ("--from 1 --to 2 --box 180,0,13,10", 1, "outside the picture"),
        ("--from 1 --to 2 --box -1,0,10,10", 1, "outside the picture"),
        ("--from 1 --to 2 --box 5,5,0,10", 1, "empty"),
        ("--from 1 --to 2 --box 5,5,10", 2, "not a box"),
        ("--from 1 --to 2 --box a,b,c,d", 2, "not a box"),
        ("--from 1 --to 2", 2, "--box"),
        ("--from 1 --clear", 2, "--to"),
        ("--from 2 --to 1 --clear", 2, "later than"),
        ("--from 1 --to 7 --clear", 1, "ends at"),
        ("--from 1 --to 2 --mute --unmute", 2, "take it back"),
        ("--from 1 --to 2 --remove 1", 2, "neither"),
        ("--remove 0", 1, "no box 0"),
    ],
)
def test_a_wrong_call_changes_nothing(options, status, cause, affray, tmp_path):
    code, said = affray(f"{REDACT} {options}")
    assert (code, cause in said) == (status, True), said
    with open_case(tmp_path / "case") as review:
        assert not any("redaction" in it.fields["action"] for it in review.case.entries())
