import pytest
from pypdf import PdfReader

from affray.case.records import MarkKind
from affray.core.span import Span
from affray.export import exhibit
from affray.export.caption import Caption
from affray.review.items import Place
from affray.review.redacting import has_redaction
from affray.review.session import open_case, open_paths
from tests.export.playing import loud, play
from tests.export.walkers import BLUE, GREEN, RED, install_colour_finder, street, visible
from tests.videos import write_video

CLIP = "clip street.mov --from 1 --to 2 -o a.mp4 --overwrite --hide-people"


@pytest.fixture(autouse=True)
def file(tmp_path):
    return write_video(tmp_path / "street.mov", 20, draw=street, sound="pcm_alaw")


def shown(tmp_path):
    pictures = play(tmp_path / "a.mp4").pictures
    return [colour for colour in (RED, GREEN, BLUE) if visible(pictures, colour)]


def test_everyone_is_hidden_and_silent_and_the_clip_says_it_is_unchecked(
    affray, tmp_path, monkeypatch
):
    captions = []
    install_colour_finder(monkeypatch)
    monkeypatch.setattr(exhibit, "Caption", lambda *it: captions.append(it[0]) or Caption(*it))
    status, said = affray(f"{CLIP} --caption")
    assert (status, "No person has checked it" in said, "sound is left out" in said) == (0, 1, 1)
    assert (shown(tmp_path), loud(tmp_path / "a.mp4")) == ([GREEN], None)
    assert "not checked by any person" in captions[0]
    assert affray(f"{CLIP} --and-vehicles --keep-sound")[0] == 0
    assert shown(tmp_path) == [] and any(loud(tmp_path / "a.mp4"))


def test_someone_seen_only_after_a_file_join_is_hidden_before_it(affray, tmp_path, monkeypatch):
    install_colour_finder(monkeypatch, lambda colour, x: colour == RED and x < 0.25)
    write_video(tmp_path / "next.mov", 10, draw=lambda number, size: street(number + 20))
    assert (
        affray("clip street.mov --from 1.5 --into next.mov --to 1 -o a.mp4 --hide-people")[0] == 0
    )
    assert shown(tmp_path) == [GREEN]


def test_in_a_case_it_is_logged_and_reported_and_clears_nothing(
    affray, tmp_path, file, monkeypatch
):
    install_colour_finder(monkeypatch)
    with open_paths([file], case=tmp_path / "case") as review:
        [key] = review.board.sources
        review.verdicts.add([Place(key, Span(1, 2))], MarkKind.INCIDENT)
    assert affray(f"{CLIP} --case case")[0] == affray("report case -o r.pdf")[0] == 0
    text = " ".join(page.extract_text() for page in PdfReader(tmp_path / "r.pdf").pages)
    assert exhibit.UNCHECKED in " ".join(text.split())
    with open_case(tmp_path / "case") as review:
        assert not has_redaction(review.case.records)

    affray("redact street.mov --case case --from 1 --to 1.5 --box 156,120,36,24")
    assert "have not been cleared" in affray(f"{CLIP} --case case")[1]
    assert affray(f"{CLIP} --case case --unredacted")[0] == 0 and shown(tmp_path) == [GREEN]
    assert affray(f"{CLIP} --case case --to 1.5")[0] == 0 and shown(tmp_path) == []


def test_finding_nobody_is_said_and_the_sound_still_goes(affray, tmp_path, monkeypatch):
    install_colour_finder(monkeypatch, lambda colour, x: True)
    assert "found nobody to hide. No person has checked it" in affray(CLIP)[1]
    assert loud(tmp_path / "a.mp4") is None


@pytest.mark.parametrize(
    ("command", "status", "words"),
    [
        (CLIP, 1, "affray networks install"),
        (f"{CLIP} --original", 2, "--original goes with none"),
        (CLIP.replace("--hide-people", "--heads-only"), 2, "need --hide-people"),
    ],
)
def test_refusals(affray, tmp_path, command, status, words):
    code, said = affray(command)
    assert (code, words in said, (tmp_path / "a.mp4").exists()) == (status, True, False)
