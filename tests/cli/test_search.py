"""`affray search`, from files to JSON and the report."""

import csv
import json
import shutil
from pathlib import Path

import pytest
from pypdf import PdfReader

from tests.search.yard import SIZE, THING, Walker, film, picture
from tests.videos import write_video


def test_a_camera_is_searched_across_its_files_and_the_report_says_so(affray):
    film(Path("ch01_20260314093000.mp4"), 8, [Walker(4, 50)], lambda _: True)
    film(Path("ch01_20260314103000.mp4"), 8, [Walker(3, -50)])
    both = "search ch01_20260314093000.mp4 ch01_20260314103000.mp4 --case case --workers 1"

    assert affray(f"{both} --line 160,0,160,200 --json out.json")[0] == 0
    found = json.loads(Path("out.json").read_text())
    assert [it["direction"] for it in found["hits"]] == ["forward", "back"]
    assert [it["time"] for it in found["hits"]] == pytest.approx([4, 3], abs=0.3)
    assert found["hits"][0]["box"] == pytest.approx([153, 60, 15, 41], abs=4)
    assert [it["reason"] for it in found["not_searched"]] == ["Between two files"]

    affray(f"{both} --line 160,0,160,200 --hours 10:00-9:00 --json out.json")
    assert [it["direction"] for it in json.loads(Path("out.json").read_text())["hits"]] == ["back"]

    affray(f"{both} --area {','.join(map(str, THING))} --changes --json out.json")
    [hit] = json.loads(Path("out.json").read_text())["hits"]
    assert (hit["change"], hit["start"], hit["path"][-10:]) == ("went", 0, "103000.mp4")
    assert hit["before"]["path"].endswith("093000.mp4")

    assert affray("report case -o report.pdf --tables tables")[0] == 0
    with Path("tables/searches.csv").open(encoding="utf-8-sig") as file:
        rows = list(csv.DictReader(file))
    assert [it["counts"] for it in rows] == ["back: 1, forward: 1", "back: 1", "went: 1"]
    text = " ".join(" ".join(page.extract_text() for page in PdfReader("report.pdf").pages).split())
    assert "Crossings of the line from (160, 0)" in text and "Between two files" in text


def test_nothing_found_in_damaged_footage_is_no_answer(affray, recorder_files):
    shutil.copy(recorder_files / "damaged-middle.mp4", "cut.mp4")
    status, said = affray("search cut.mp4 --line 0,2,1,2 --workers 1 --json out.json")
    found = json.loads(Path("out.json").read_text())
    assert status == 1 and "not searched in full" in said and not found["complete"]
    damage = [(it["start"], it["end"]) for it in found["not_searched"] if it["reason"] == "Damaged"]
    assert damage == [(8, 12)]


@pytest.mark.parametrize(
    "options",
    [
        "",
        "--area 1,2,0,4",
        "--line 1,2,1,2",
        "--line 1,2,3,nan",
        "--line 1,2,3,4 --changes",
        "--area 1,2,3,4 --hours 25:00-3:00",
    ],
)
def test_a_wrong_call_is_refused(affray, options):
    assert affray(f"search yard.mp4 {options}")[0] == 2


def test_a_thing_that_goes_during_a_gap_is_shown_from_before_it(affray):
    times = [number / 10 + 40 * (number >= 80) for number in range(160)]
    write_video(Path("gap.ts"), size=SIZE, times=times, draw=lambda n, _: picture(0, thing=n < 80))
    _, said = affray(f"search gap.ts --area {','.join(map(str, THING))} --changes --json out.json")
    [hit] = json.loads(Path("out.json").read_text())["hits"]
    assert hit["before"]["time"] < 8 and hit["time"] >= 48
    assert "went, or up to 40 s earlier" in said and "Not recorded" in said
