"""Something to redact, which is easy to find again in an export."""

import numpy as np

from affray.case.identification import SavedPointer
from affray.case.records import new_id
from affray.core.geometry import Box
from affray.export.redaction import Mask
from affray.review.identifying import person_named, save_pointers
from tests.videos import write_video

SKIN = np.random.default_rng(0).integers(0, 120, (6, 6, 1), np.uint8).repeat(4, 0).repeat(4, 1)


def face_at(number):
    return Box(11 + 2 * number, 51 + number // 2, 24, 24)


def scene(number, size=(192, 144)):
    """A mottled red face crosses a grey picture."""
    picture = np.full((*size[::-1], 3), 110, np.uint8)
    x, y, width, height = face_at(number)
    picture[y : y + height, x : x + width] = SKIN + np.uint8([130, 0, 0])
    return picture


def later_scene(number, size):
    """The scene from its frame 30 on, for a recorder's next file."""
    return scene(number + 30, size)


def add_two_cameras(review, folder):
    """The ids of the scene in two files from one camera, and in one file from another."""
    files = [
        write_video(folder / "ch1_20260314100000.mov", 30, draw=scene, sound="pcm_alaw"),
        write_video(folder / "ch1_20260314100003.mov", 30, draw=later_scene, sound="pcm_alaw"),
        write_video(folder / "ch2_20260314100000.mov", 60, draw=scene, sound="pcm_alaw"),
    ]
    added = review.add(files).recordings
    return [added[file] for file in files]


def shows_face(picture):
    return bool((picture[..., 0].astype(int) - picture[..., 1] > 40).any())


def point_at_face(review, key, kind, frames, name="Male 1"):
    path = Mask({number: face_at(number) for number in (frames[0], frames[-1])}, frames)
    person = person_named(review.case, name)
    pointer = SavedPointer(new_id(), key, kind, path.saved(review.index(key).shape), person)
    save_pointers(review.case, [pointer])
    return pointer
