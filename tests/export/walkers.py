"""Coloured figures to hide, and a stand-in for the network that finds them by their colour."""

import cv2
import numpy as np

from affray.export import finding
from affray.networks.catalogue import DETR
from affray.networks.objects import FoundObject, ObjectKind
from tests.export.faces import SKIN
from tests.opinions import seem_installed

RED, GREEN, BLUE = range(3)  # two people and, in green, a vehicle


def paint(picture, colour, x, y, width=16, height=48):
    figure = cv2.resize(SKIN // 2, (width, height), interpolation=cv2.INTER_NEAREST)
    place = np.float32([[1, 0, x], [0, 1, y]])
    layer = cv2.warpAffine(figure + 1, place, picture.shape[1::-1])
    picture[layer > 0] = layer[layer > 0, None] + 170 * np.eye(3, dtype=np.uint8)[colour]


def street(number, size=(192, 144)):
    """Red walks in from the left and grows, and blue crosses the other way, above a vehicle."""
    picture = np.full((*size[::-1], 3), 110, np.uint8)
    paint(picture, RED, 4 * number - 30, 60, 16 + number // 4, 40 + number)
    paint(picture, BLUE, 170 - 3 * number, 4)
    paint(picture, GREEN, 160, 124, 28, 16)
    return picture


def where(picture, colour):
    others = np.delete(picture, colour, axis=2).max(axis=2)
    return picture[..., colour].astype(int) - others > 60


def visible(pictures, colour):
    """The numbers of the pictures that show any of a figure."""
    return [number for number, it in enumerate(pictures) if where(it, colour).any()]


def install_colour_finder(monkeypatch, misses=lambda colour, x: False):
    """`misses` says which sightings fail, by where the figure is as a share of the width."""

    def find_objects(rgb, least, pixels):
        found = []
        for colour in (RED, GREEN, BLUE):
            box = cv2.boundingRect(where(rgb, colour).astype(np.uint8))
            if box[2] and not misses(colour, box[0] / rgb.shape[1]):
                kind = ObjectKind.VEHICLE if colour == GREEN else ObjectKind.PERSON
                found.append(FoundObject(kind, 0.9, box))
        return found

    seem_installed(DETR)
    monkeypatch.setattr(finding, "find_objects", find_objects)
