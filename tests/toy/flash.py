"""A second detector, which flags a picture that turns bright. All that it needs is in this file."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np

from affray.core.files import sha256
from affray.core.flags import Scores
from affray.core.keys import work_key
from affray.core.topic import Topic
from affray.detect.registry import DETECTORS
from tests.streets import SIZE, street
from tests.videos import write_video


class Brightness:
    key = work_key("brightness")
    output = Scores

    def run(self, window):
        darkest = min(pyramid.overview.mean() for pyramid in window.pyramids)
        return Scores(
            np.array([window.span]), np.int32([[0, 0, *window.shown]]), np.array([darkest])
        )

    def join(self, parts):
        return Scores.join(parts)


class FlashModel(NamedTuple):
    name: str
    sha256: str
    threshold: float
    misses: None = None
    misses_with_opinion: None = None


@dataclass
class FlashDetector:
    model: FlashModel
    topic = Topic("flash", "glare", "flashes", "It measures nothing but brightness.", 1.0)
    stages = (Brightness(),)
    second_opinion = None

    @staticmethod
    def model_files():
        return [Path(__file__).with_suffix(".json")]

    @classmethod
    def load(cls, path):
        return cls(FlashModel(sha256=sha256(path), **json.loads(path.read_text())))

    def score(self, outputs, opinions):
        [levels] = outputs
        return Scores(levels.spans, levels.boxes, levels.values / 255)


def register(monkeypatch):
    monkeypatch.setitem(DETECTORS, "flash", FlashDetector)


def write_flash(path):
    """Half a minute of a street with one passer-by, which is bright from 9 to 17 s."""

    def draw(number, size):
        picture = street((20 + number, 100))
        return picture // 4 + 190 if 45 <= number < 85 else picture

    return write_video(path, 150, rate=5, size=SIZE, draw=draw)
