"""Made 0.1.0/misread, a case on files that 0.1.0 read wrongly. It runs under that release only."""

import os
import shutil
from pathlib import Path

from affray.review.scanning import Scanning

from affray.case.records import Kind
from affray.core.geometry import Box
from affray.core.places import SHIPPED_MODEL
from affray.core.span import Span
from affray.export.redaction import Mask
from affray.review import exporting
from affray.review.items import Place
from affray.review.session import Review
from affray.scan.pool import LocalPool

ROOT = Path("/srv/affray-sample")
TESTS = Path(__file__).parents[1]
# In each file, the old frames whose pictures are numbered 70 to 79.
FRAMES = {
    "dav-two-channels.dav": range(140, 160),
    "dav-mid-record.dav": range(72, 82),
    "h264-lost-run.mp4": range(60, 70),
    "one-tick-apart.mp4": range(70, 80),
    "wild-first-stamp.mp4": range(70, 80),
    "bursts.mp4": range(70, 80),
}


def main():
    assert SHIPPED_MODEL.is_relative_to(ROOT)
    os.environ.update(LOGNAME="reviewer", USER="reviewer", AFFRAY_HOME=str(ROOT / "scratch"))
    files = [Path(shutil.copy(TESTS / "field-files" / name, ROOT)) for name in FRAMES]
    with Review(ROOT / "misread") as review:
        added = review.add(files)
        Scanning(review, LocalPool(1)).run()
        review.refresh()
        for file, key in added.recordings.items():
            frames = FRAMES[file.name]
            span = Span(*review.index(key).span_of(frames))
            review.verdicts.add([Place(key, span)], Kind.BOOKMARK, file.name)
            review.mark_watched(key, span)
            keys = {frames[0]: Box(0, 40, 20, 20), frames[-1]: Box(171, 40, 20, 20)}
            mask = Mask(keys, frames=frames, seen=frames)
            exporting.save_masks(review, exporting.case_exhibit(review, key), [mask])
    shutil.copytree(ROOT / "misread", TESTS / "released/0.1.0/misread")


if __name__ == "__main__":
    main()
