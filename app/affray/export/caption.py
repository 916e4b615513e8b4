"""A band below the picture that names the case and the camera, and shows a running clock."""

import cv2
import numpy as np

from affray.export.typesetting import typeset

MIN_WIDTH = 384  # a narrower picture is padded, so that the clock can be read
_ALPHABET = "".join(map(chr, range(32, 127)))


class Caption:
    """Typst renders the words once, in any script. Each clock is built from cached characters."""

    def __init__(self, words: str, width: int) -> None:
        self.width = max(width, MIN_WIDTH)
        size = max(self.width / 56, 9.9)
        data = {"words": words, "width": self.width, "size": size, "alphabet": _ALPHABET}
        pages = typeset("report-caption.typ", data, format="png", ppi=72)
        self._words, *characters = map(decode_png, pages)
        self._characters = dict(zip(_ALPHABET, characters, strict=True))
        self._margin = round(size / 2)
        self.height = len(self._words) + len(characters[0])

    def below(self, picture: np.ndarray, clock: str) -> np.ndarray:
        height, width, _ = picture.shape
        framed = np.zeros((height + self.height, self.width, 3), np.uint8)
        framed[:height, :width] = picture
        framed[height : height + len(self._words)] = self._words
        line = np.hstack([self._characters[character] for character in clock])
        framed[-len(line) :, self._margin : self._margin + line.shape[1]] = line
        return framed


def decode_png(png: bytes) -> np.ndarray:
    return np.asarray(cv2.imdecode(np.frombuffer(png, np.uint8), cv2.IMREAD_COLOR))[..., ::-1]
