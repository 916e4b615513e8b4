"""Reading exports as someone else's software would, without Affray's own reader."""

from pathlib import Path
from typing import NamedTuple

import av
import numpy as np
from pypdf import PdfReader

from tests.videos import number_of


class Played(NamedTuple):
    pictures: list[np.ndarray]
    times: list[float]
    length: float

    @property
    def numbers(self) -> list[int]:
        return [number_of(picture) for picture in self.pictures]


def play(path: Path, **options: str) -> Played:
    with av.open(str(path), options=options) as file:
        frames = list(file.decode(video=0))
        pictures = [
            np.rot90(frame.to_ndarray(format="rgb24"), frame.rotation // 90) for frame in frames
        ]
        return Played(
            pictures, [frame.time for frame in frames], (file.duration or 0) / av.time_base
        )


def first_clip(package: Path) -> Path:
    """That of the first incident, whatever its camera and time."""
    [path] = package.glob("clips/incident-001*")
    return path


def loud(path: Path) -> list[bool] | None:
    """Whether each tenth of a second has sound in it. None if the file has no sound at all."""
    with av.open(str(path)) as file:
        if not file.streams.audio:
            return None
        step = file.streams.audio[0].rate // 10
        samples = np.concatenate([frame.to_ndarray()[0] for frame in file.decode(audio=0)])
    tenths = samples[: len(samples) // step * step].reshape(-1, step)
    return (np.abs(tenths).mean(axis=1) > 0.1).tolist()


def pdf_text(path: Path) -> str:
    return " ".join(" ".join(page.extract_text() for page in PdfReader(path).pages).split())


def pdf_pictures(path: Path) -> list[np.ndarray]:
    pages = PdfReader(path).pages
    return [np.asarray(found.image.convert("RGB")) for page in pages for found in page.images]
