"""The shipped model may have seen these clips: this shows that the path works, not how well."""

from affray.core.span import Span
from affray.workflows.batch import scan_files


def test_the_fight_in_the_cafe_is_flagged_and_the_campus_is_not(footage):
    paths = [footage / "untrimmed/violent/cafe.mp4", footage / "everyday/ordinary/campus.mp4"]
    batch = scan_files(paths)
    cafe, campus = (each.flags["violence"] for each in batch.recordings)
    assert sum(flag.span.overlap(Span(5, 25)) for flag in cafe) > 15
    assert campus == []
    assert [each.status for each in batch.recordings] == ["complete", "complete"]
