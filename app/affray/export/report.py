"""The PDF report. `resources/report.typ` has its words and its layout."""

from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path

from affray.core.progress import Progress, part
from affray.export import stills
from affray.export.dossier import Dossier
from affray.export.exhibit import Excerpt
from affray.export.strips import Strip
from affray.export.typesetting import typeset


def write_report(
    path: Path,
    dossier: Dossier,
    strips: Sequence[Strip],
    shots: Sequence[Excerpt],
    progress: Progress,
) -> None:
    """`shots` has the frame of each of `dossier.stills`."""
    jpegs = list(stills.render(shots, stills.jpeg, part(progress, 0, 0.8)))
    progress(0.8, "Setting the pages")
    data = {**asdict(dossier), "strips": [asdict(strip) for strip in strips]}
    pdf = typeset("report.typ", data, jpegs)
    progress(1.0, "Saving the report")
    path.write_bytes(pdf)
