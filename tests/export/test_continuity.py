"""Where footage came from, who is named, masters in a package, and a case with its footage."""

import shutil

import pytest

from affray.case.integrity import alterations
from affray.case.records import MarkKind
from affray.core.errors import AffrayError, Cancelled
from affray.core.files import sha256
from affray.core.span import Span
from affray.export import package
from affray.export.destination import Destination
from affray.review.items import Place
from affray.review.session import Review, open_case, open_paths
from affray.workflows.handing_over import save_with_footage
from affray.workflows.reporting import export_package, export_report
from tests.cases import Motion, add
from tests.export.playing import pdf_text
from tests.export.test_package import all_text, relist
from tests.videos import write_video

ACCOUNT = "zquill"


@pytest.fixture
def review(tmp_path, plain, monkeypatch):
    """Two files of one name, in folders that name their cameras. The first has an incident."""
    monkeypatch.setenv("LOGNAME", ACCOUNT)
    with Review(tmp_path / "case") as review:
        for camera, frames in [("Café door", 40), (ACCOUNT, 41)]:
            (folder := tmp_path / "disk" / camera).mkdir(parents=True)
            path = write_video(folder / "20260314093000.mp4", frames, size=(96, 72))
            add(review, path, Motion(0, 4, 0.9))
        review.verdicts.add([Place(keys(review)[0], Span(1, 1.5))], MarkKind.INCIDENT)
        yield review


def keys(review):
    return list(review.refresh().timeline.slots)


def test_the_report_states_continuity_and_names_whoever_then_gave_a_name(review, tmp_path):
    def report():
        export_report(review, Destination(tmp_path / "a.pdf", overwrite=True))
        return pdf_text(tmp_path / "a.pdf")

    assert "Reviewer Not named" in report()
    review.settings.describe(reviewer="DC Rahman", statement="I viewed #it *all*.")
    review.settings.describe(reviewer="DS Okoro")
    review.settings.set_seizure(keys(review)[:1], exhibit_number="AR/1", seized_from="The café")
    review.settings.set_seizure(keys(review)[:1], seized_by="PC Lee", seized_at="15 March")
    text = report()
    assert "S1 AR/1 The café PC Lee 15 March" in text and "Nothing is recorded for S2" in text
    assert "Marked by DC Rahman" in text
    assert "I viewed #it *all*. DS Okoro Name Role or rank Signature Date" in text


def test_a_package_names_clips_by_camera_and_time_and_withholds_what_was_typed_before(
    review, tmp_path
):
    review.verdicts.add([Place(keys(review)[1], Span(2, 2.5))], MarkKind.BOOKMARK)
    for words in ("An informant", "PC Lee"):
        review.settings.describe(statement=words)
        fields = ["exhibit_number", "seized_from", "seized_by", "seized_at"]
        review.settings.set_seizure(keys(review), **dict.fromkeys(fields, words))
    export_package(review, tmp_path / "full", full_log=True)
    export_package(review, tmp_path / "out")
    assert sorted(path.name for path in (tmp_path / "out/clips").iterdir()) == [
        "bookmark-001_Unnamed-user-1_2026-03-14_09-30-02.mp4",
        "incident-001_Cafe-door_2026-03-14_09-30-01.mp4",
    ]
    text = all_text(tmp_path / "out")
    assert "PC Lee" in text and "An informant" not in text and ACCOUNT not in text
    assert not (tmp_path / "out/masters").exists() and "masters, which" not in text


def test_masters_are_exact_copies_with_a_warning_and_are_verified(review, tmp_path):
    _, dossier = export_package(review, out := tmp_path / "out", with_masters=True)
    assert [row.name for row in dossier.masters] == [
        f"masters/{label}/20260314093000.mp4" for label in ("S1", "S2")
    ]
    sources = [sha256(review.case.recording(key).path) for key in keys(review)]
    assert [sha256(out / row.name) for row in dossier.masters] == sources
    assert "masters, which are not redacted" in pdf_text(out / "report.pdf")[:600]
    assert package.verify(out).intact
    (out / dossier.masters[0].name).write_bytes(b"another")
    relist(out)
    assert f"{dossier.masters[0].name} does not agree with the log." in package.verify(out).lines()


@pytest.mark.parametrize("opener", [open_case, lambda folder: open_paths([folder])])
def test_a_copy_with_its_footage_opens_whole_elsewhere(review, tmp_path, opener, monkeypatch):
    review.settings.describe(reviewer="DC Rahman")
    assert save_with_footage(review, tmp_path / "copy") == []
    items = review.refresh().items
    shutil.rmtree(tmp_path / "disk")
    moved = (tmp_path / "copy").rename(tmp_path / "theirs")
    monkeypatch.setenv("LOGNAME", "colleague")
    with opener(moved) as theirs:
        assert theirs.board.details.reviewer == "colleague"
        theirs.settings.describe(reviewer="DS Okoro")
        assert theirs.board.items == items and len(items) > 1
        assert all(it.path.is_relative_to(moved) for it in theirs.board.sources.values())
        assert not alterations(theirs.case)
        save_with_footage(theirs, tmp_path / "again")
    with opener(moved) as theirs:
        assert theirs.board.details.reviewer == "DS Okoro"
    first, second = (
        sorted(path.relative_to(folder) for path in folder.rglob("*.mp4"))
        for folder in (moved, tmp_path / "again")
    )
    assert first == second and len(first) == 2


def test_a_copy_names_what_is_missing_and_is_whole_or_absent(review, tmp_path):
    def cancel(done, step):
        if step.startswith("Copying"):
            raise Cancelled

    with pytest.raises(Cancelled):
        save_with_footage(review, tmp_path / "out/copy", cancel)
    assert not list((tmp_path / "out").iterdir())
    with pytest.raises(AffrayError, match="outside the case"):
        save_with_footage(review, review.case.folder / "models" / "copy")
    first, second = (review.case.recording(key).path for key in keys(review))
    second.unlink()
    assert save_with_footage(review, tmp_path / "copy") == [second]
    first.write_bytes(b"changed")
    with pytest.raises(AffrayError, match="CHANGED"):
        save_with_footage(review, tmp_path / "other")
