"""Drawn walkers, a stand-in for the network that finds them, and a scan that saw them move."""

from typing import NamedTuple

import cv2
import numpy as np

from affray.case import models
from affray.case.scans import scan_name
from affray.core.coverage import State, Stretch
from affray.core.documents import pack
from affray.core.sight import Sight, View
from affray.core.span import Span
from affray.networks import objects, store
from affray.networks.objects import FoundObject, ObjectKind
from affray.scan.events import Analysis
from affray.workflows.scoring import Scorer
from tests.cases import Motion, samples_of
from tests.videos import write_video

RATE, SIZE = 4, (192, 144)
RED, BLUE, GREEN, BLACK = (200, 30, 30), (30, 60, 190), (20, 130, 40), (15, 15, 15)
_GROUND = np.linspace((150, 170, 200), (190, 170, 150), SIZE[0]).astype(np.uint8)


class Walker(NamedTuple):
    """Crosses the picture in 6 s. One that is wider than it is tall is a vehicle."""

    start: float
    upper: tuple
    lower: tuple
    top: int = 20
    size: tuple = (16, 44)
    speed: float = 28
    seconds: float = 6

    def centre(self, time):
        left = 4 + round(self.speed * (time - self.start))
        return left + self.size[0] // 2, self.top + self.size[1] // 2


def write_street(path, seconds, *walkers, light=1.0, grey_from=np.inf):
    def draw(number, size):
        picture, time = np.tile(_GROUND, (size[1], 1, 1)), number / RATE
        for it in walkers:
            if it.start <= time < it.start + it.seconds:
                (x, y), (across, down) = it.centre(time), np.array(it.size) // 2
                picture[y - down : y, x - across : x + across] = it.upper
                picture[y : y + down, x - across : x + across] = it.lower
        picture = (picture * light).astype(np.uint8)
        return cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY) if time >= grey_from else picture

    path.parent.mkdir(exist_ok=True)
    return write_video(path, seconds * RATE, rate=RATE, size=SIZE, draw=draw)


def stand_in(monkeypatch):
    """Returns a list that gains an entry for each picture that the network is shown."""
    shown = []

    def find_objects(rgb, pixels):
        shown.append(rgb.shape)
        grey = cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY)
        blobs = cv2.connectedComponentsWithStats(np.uint8(grey < 0.7 * np.median(grey)))[2][1:]
        return [
            FoundObject(ObjectKind.VEHICLE if w > h else ObjectKind.PERSON, 0.9, (x, y, w, h))
            for x, y, w, h, area in blobs.tolist()
            if area > 50
        ] * 2  # the real one often guesses twice at a figure

    monkeypatch.setattr(objects, "find_objects", find_objects)
    monkeypatch.setattr(store, "check", lambda network: None)
    return shown


def add_scanned(review, path, movement=None, coverage=None):
    """By default all of it was analysed, and something moved throughout."""
    [key] = review.add([path]).recordings.values()
    case, whole = review.case, Span(0.0, review.index(key).duration)
    detector = models.detector_of(case, "violence")
    scan = scan_name(case.recording(key), case.records.details)
    sight = Sight((View(whole, b"\1"),), (), (whole,) if movement is None else tuple(movement))
    coverage = coverage or [Stretch(*whole, State.ANALYSED)]
    analysis = Analysis(whole, coverage, pack(samples_of(Motion(0, 2, 0.01))), sight)
    case.scans.save_chunk(scan, 0, {detector.stages[0].key: analysis})
    Scorer(detector).score(case, case.records.scorings["violence"], scan, [0])
    review.refresh()
    return key
