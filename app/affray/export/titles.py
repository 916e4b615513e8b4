"""The words of a compilation as pictures: its title cards, and the band under each passage."""

from dataclasses import asdict, dataclass

import numpy as np

from affray.export.caption import decode_png
from affray.export.typesetting import typeset

CARD_LETTERS, BAND_LETTERS = 600, 150  # longer words end in an ellipsis; the report has them whole
_READ_A_SECOND = 17  # letters


@dataclass(frozen=True)
class Card:
    above: str
    heading: str
    words: str
    details: tuple[str, ...]

    @property
    def seconds(self) -> int:
        return max(3, 2 + min(len(self.words), CARD_LETTERS) // _READ_A_SECOND)

    def picture(self, size: tuple[int, int]) -> np.ndarray:
        card = asdict(self) | {"words": _shortened(self.words, CARD_LETTERS)}
        return _picture({"card": card, "width": size[0], "height": size[1]})


def band(lead: str, words: str, width: int) -> np.ndarray:
    line = _shortened(" ".join(words.split()), BAND_LETTERS)
    return _picture({"band": {"lead": lead, "words": line}, "width": width})


def _shortened(words: str, most: int) -> str:
    return words if len(words) <= most else words[: most - 1] + "…"


def _picture(data: dict[str, object]) -> np.ndarray:
    return decode_png(typeset("compilation.typ", data, format="png", ppi=72))
