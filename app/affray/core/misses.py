"""How many events a model was measured to miss."""

from typing import NamedTuple


class Misses(NamedTuple):
    """Shares on cameras that had no part in fitting the model, or in setting its threshold.

    There is no figure for all cameras together, because the threshold is set to give that one.
    """

    events: int  # that it was measured on
    lowest: float  # on the kind of camera that suits it best
    highest: float
