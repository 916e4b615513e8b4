"""Identification stills: what is done to them, where they go, and what they must not show."""

import json

import cv2
import numpy as np
import pytest
from typer.testing import CliRunner

from affray.case import carrying
from affray.case.identification import PointerKind
from affray.case.integrity import alterations
from affray.case.records import MarkKind
from affray.cli import app
from affray.core.errors import AffrayError
from affray.core.geometry import Box
from affray.core.span import Span
from affray.core.treatment import Tone, Treatment
from affray.export import gate, package
from affray.export.appeal import Appeal
from affray.export.destination import Destination
from affray.export.gate import NotCleared
from affray.footage.index import Overrides
from affray.footage.renumbering import Renumbering
from affray.review import identifying
from affray.review.items import Place
from affray.workflows import redacting
from affray.workflows.exporting import case_exhibit, file_exhibit
from affray.workflows.reporting import export_package, export_report
from affray.workflows.stills import export_appeal, keep, kept_shots, sharpest_near
from tests.export.faces import face_at, point_at_face, scene, shows_face
from tests.export.playing import pdf_pictures, pdf_text, play
from tests.videos import write_video

CLOSE_UP = Treatment(Box(25, 50, 40, 36), Tone(30, 0), 4)


@pytest.fixture
def film(tmp_path):
    return write_video(tmp_path / "ch1_20260314100000.mp4", 30, draw=scene)


@pytest.fixture
def key(review, film):
    return review.add([film]).recordings[film]


def run(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)))


def png(path):
    return cv2.imread(str(path))[..., ::-1]


def kept(review):
    return list(identifying.kept_stills(review.case.refresh()).values())


def test_a_crop_is_the_frames_own_pixels_repeated(film, tmp_path):
    whole, part = tmp_path / "whole.png", tmp_path / "part.png"
    run("still", film, "--at", 1, "-o", whole)
    said = run("still", film, "--at", 1, "-o", part, "--crop", "25,51,41,33", "--enlarge", 3).output
    assert np.array_equal(png(part), png(whole)[51:84, 25:66].repeat(3, 0).repeat(3, 1))
    assert "frame 10" in said and "Enlarged 3 times" in said


def test_the_stated_levels_are_those_applied(film):
    tone = Tone(40, -25)
    stated = Treatment(tone=tone).steps()
    gamma, gain = float(stated[0].split()[-1]), float(stated[1].split()[4])
    exhibit = file_exhibit(film)
    shots = [exhibit.still(3), exhibit.still(3, Treatment(tone=tone))]
    before, after = (frame.still() / 255 for frame in gate.frames(shots))
    assert np.abs(0.5 + (before ** (1 / gamma) - 0.5) * gain - after).max() < 1 / 255


@pytest.mark.parametrize(
    ("option", "cause"),
    [
        ("--crop=150,0,43,10", "outside the picture"),
        ("--crop=-1,0,10,10", "outside the picture"),
        ("--crop=5,5,0,10", "empty"),
        ("--crop=5,5", "not a box"),
        ("--enlarge=17", "1 to 16"),
        ("--pointers", "needs --case"),
        ("--person=Male 1", "need --case"),
    ],
)
def test_a_bad_still_is_refused(film, tmp_path, option, cause):
    result = run("still", film, "--at", 1, "-o", tmp_path / "a.png", option)
    assert result.exit_code and cause in f"{result.output} {result.exception}"
    assert not (tmp_path / "a.png").exists()


@pytest.mark.parametrize("smear", [(7, 1), (1, 7)])
def test_the_sharpest_frame_is_judged_by_the_crop_alone(tmp_path, smear):
    def draw(number, size):
        picture = scene(0) if number == 13 else cv2.blur(scene(0), smear)
        picture[:, 100::4] = 255 * (number == 7)
        return picture

    exhibit = file_exhibit(write_video(tmp_path / "a.mp4", 20, draw=draw))
    shot = exhibit.still(9, Treatment(Box(5, 45, 36, 36)))
    assert sharpest_near(shot, 0.5).frames == range(13, 14)
    assert sharpest_near(shot, 0.2).frames.start in range(7, 12)


def test_the_command_keeps_an_altered_still_once(review, key, film, tmp_path):
    case = review.case.folder
    still = ["still", film, "--at", 1, "-o", tmp_path / "a.png", "--case", case, "--overwrite"]
    run(*still)
    run(*still, "--enlarge", 3, "--no-keep")
    assert not kept(review)
    run(*still, "--enlarge", 2)
    assert "Still 1" in run(*still, "--enlarge", 2, "--person", "Male 1").output
    assert run("stills", case).output == f"Still 1: frame 10 of {film.name}, Male 1\n"
    logged = [it.fields for it in review.case.entries() if it.fields["action"] == "export still"]
    assert [it["details"]["treatment"]["enlarge"] for it in logged] == [1, 3, 2, 2]
    with pytest.raises(AffrayError, match="kept stills"):
        review.settings.remove([key])
    assert run("appeal", case, "-o", tmp_path / "a.pdf", "--still", 1).exit_code == 0
    assert "no still 2" in str(run("stills", case, "--remove", 2).exception)
    assert "keeps no still" in run("stills", case, "--remove", 1).output


def test_a_package_has_each_still_and_clip_untouched_too(review, key, tmp_path):
    secret = identifying.add_person(review.case, "Real Name", "lives at the shop")
    point_at_face(review, key, PointerKind.CIRCLE, range(5, 25), "Real Name")
    item = review.verdicts.add([Place(key, Span(1, 2))], MarkKind.INCIDENT)
    review.verdicts.set_note([item], "Real Name swings")
    keep(review, case_exhibit(review, key).still(10, CLOSE_UP), "Real Name", "his /left side")
    identifying.edit_person(review.case, secret, "Male 1", "#tall")
    export_package(review, out := tmp_path / "out")
    assert package.verify(out).intact and not alterations(review.case)
    tables = json.loads((out / "tables/report.json").read_text())
    treated, untouched = (out / it["name"] for it in tables["stills"] if it["label"] == "Still 1")
    assert png(treated).shape == (144, 160, 3)
    assert np.abs(png(untouched).astype(int) - scene(10)).mean() < 2
    plain, pointed = tables["clips"]
    assert "pointers" in pointed["form"] and "pointers" not in plain["form"]
    for row, same in [(plain, True), (pointed, False)]:
        first = play(out / row["name"]).pictures[0][:144, :192]
        assert (np.abs(first.astype(int) - scene(10))[..., 1].max() < 80) == same
    text = pdf_text(out / "report.pdf")
    for words in [*CLOSE_UP.steps(), "his /left side", "#tall", "Male 1 swings"]:
        assert words in text
    assert tables["people"][0]["named_in"] == tables["people"][0]["pointed_out_in"] == "Incident 1"
    log = (out / "audit.jsonl").read_text()
    assert not any(words in log + text for words in ("Real Name", "the shop"))


def test_neither_a_still_nor_its_untouched_frame_shows_what_is_hidden(review, key, tmp_path):
    keep(review, case_exhibit(review, key).still(10, CLOSE_UP))
    to = Destination(tmp_path / "a.pdf", overwrite=True)
    exports = {
        2: lambda: export_report(review, to),
        1: lambda: export_appeal(review, kept(review), Appeal(), to),
    }

    def faces(export):
        export()
        return [shows_face(picture) for picture in pdf_pictures(to.path)]

    assert all(faces(export) == [True] * count for count, export in exports.items())
    redacting.clear(review, case_exhibit(review, key).still(9), [face_at(9)])
    for export in exports.values():
        with pytest.raises(NotCleared):
            export()
    redacting.clear(review, case_exhibit(review, key).still(10), [face_at(10)])
    assert all(faces(export) == [False] * count for count, export in exports.items())


def test_an_appeal_gives_away_only_what_was_chosen(review, key, tmp_path):
    point_at_face(review, key, PointerKind.LABEL, range(30), "Real Name")
    keep(review, case_exhibit(review, key, pointers=True).still(10, CLOSE_UP), "Real Name", "Aside")
    texts, pictures = [], []
    for names in (False, True):
        to = Destination(tmp_path / f"{names}.pdf")
        export_appeal(review, kept(review), Appeal("#Help", "*A* fight", "Ring", "R/1", names), to)
        texts.append(pdf_text(to.path))
        pictures += pdf_pictures(to.path)
    assert all(words in texts[0] for words in ("#Help", "*A* fight", "R/1", "2026-03-14 10:00"))
    assert ["Real Name" in text for text in texts] == [False, True]
    assert [bool((it[..., 1].astype(int) - it[..., 2] > 150).any()) for it in pictures] == [
        False,
        True,
    ]
    assert "Aside" not in texts[1] and "ch1" not in texts[1]
    assert review.case.entries()[-1].fields["action"] == "export appeal"


def test_a_still_of_a_missing_file_is_listed_without_pictures(review, key, film, tmp_path):
    keep(review, case_exhibit(review, key).still(10, CLOSE_UP))
    film.unlink()
    dossier = export_report(review, Destination(tmp_path / "a.pdf"))
    assert [(row.label, row.start) for row in dossier.kept_stills] == [("Still 1", 1.0)]
    assert "is missing, or has changed" in pdf_text(tmp_path / "a.pdf")


def test_a_still_and_a_pointer_turn_with_their_recording(review, key):
    point_at_face(review, key, PointerKind.ARROW, range(30))
    keep(review, case_exhibit(review, key, pointers=True).still(10, Treatment(face_at(10))))
    review.settings.set_overrides(key, Overrides(rotation=90))
    [shot] = kept_shots(review, kept(review))
    assert shot.pointers[0].path.box_at(10) == shot.treatment.crop != face_at(10)
    assert all(shows_face(frame.still()[2:-2, 2:-2]) for frame in gate.frames([shot]))


def test_stills_and_pointers_stay_on_their_pictures_when_frames_are_renumbered(review, key):
    point_at_face(review, key, PointerKind.ARROW, range(4, 21))
    for number in (10, 11):
        keep(review, case_exhibit(review, key, pointers=True).still(number, CLOSE_UP))
    halved = Renumbering(review.index(key), review.index(key))
    halved.numbers = np.array([-1 if old % 2 else old // 2 for old in range(30)])
    assert carrying.has_work(review.case.records, key)
    with review.case.change() as change:
        carrying.carry(change, review.case.recording(key), {key: halved})
    [shot] = kept_shots(review, kept(review))
    assert (shot.frames, shot.treatment) == (range(5, 6), CLOSE_UP)
    [pointer] = shot.exhibit.pointers
    assert (pointer.path.frames, pointer.path.box_at(5)) == (range(2, 11), face_at(10))


def test_a_new_name_reaches_only_the_notes_that_refer_to_that_person(review, key):
    one, _ = (identifying.add_person(review.case, it) for it in ("Male 1", "Male 1 B"))
    item = review.verdicts.add([Place(key, Span(1, 2))], MarkKind.BOOKMARK)
    review.verdicts.set_note([item], "Male 1, Male 12, Female 1, Male 1 B and Male 1's dog")
    with pytest.raises(AffrayError, match="already has"):
        identifying.edit_person(review.case, one, " male  1 b", "")
    identifying.edit_person(review.case, one, r"\1", "")
    [mark] = review.case.records.marks.values()
    assert mark.note == r"\1, Male 12, Female 1, Male 1 B and \1's dog"
    with pytest.raises(AffrayError, match="Another window"):
        identifying.edit_person(review.case, one, "Male 3", "")
