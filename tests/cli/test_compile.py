import csv
from pathlib import Path

from affray.core.files import sha256


def test_a_case_from_scan_and_label_alone_is_compiled_and_handed_on(affray):
    affray("scan yard.mp4 --case case --workers 1")
    assert affray("compile case -o out.mp4")[0] == 1
    for span in ("--from 4 --to 4.5", "--from 1 --to 1.5"):
        affray(f"label yard.mp4 {span} --as violent --case case")
    status, said = affray("sequence case --event 1 --words Arrives --picture 1.2 --slow")
    assert status == 0 and "1. No clock, 0:00:01  slow repeat  1 picture" in said
    assert "no event 3" in affray("sequence case --event 3 --leave-out")[1]
    assert affray("sequence case --slow")[0] == 2
    status, said = affray("compile case -o out.mp4")
    assert status == 0 and f"{sha256(Path('out.mp4'))}  out.mp4" in said
    with Path("out.frames.csv").open(encoding="utf-8-sig") as table:
        frames = [int(row["frame"]) for row in csv.DictReader(table) if row["frame"]]
    assert frames == [*range(10, 15), *range(10, 15), *range(40, 45)]
    affray("details case --reference R-17 --reviewer Rahman")
    assert "Reference: R-17\nReviewer: Rahman" in affray("details case --notes Late")[1]
    assert "exhibit AR/1, by Lee" in affray("continuity case . --exhibit AR/1 --seized-by Lee")[1]
    assert affray("continuity case elsewhere --exhibit AR/2")[0] == 1
    assert "NOT REDACTED" in affray("handover case -o copy")[1]
    assert "NOT REDACTED" in affray("package copy -o disclosure --masters")[1]
    with Path("disclosure/tables/clips.csv").open(encoding="utf-8-sig") as table:
        clip = next(csv.DictReader(table))
    assert clip["name"] == "clips/incident-001_yard_0-00-01.mp4" and "captioned" in clip["form"]
