"""Noticing lost H.265 frames. Each slice lists the pictures that it is built on, by their order."""

from typing import NamedTuple

from affray.footage.bits import Bits
from affray.footage.continuity import UNBROKEN, Break, Continuity

_SPS, _PPS = 33, 34
_KEYS, _IDRS = range(16, 24), (19, 20)
_LEADING = (8, 9)  # shown before their keyframe, and built on pictures from before it

_References = list[tuple[int, bool]]  # each one's distance in order, and whether it is used


class _Sequence(NamedTuple):
    separate_planes: bool
    order_bits: int
    reference_sets: list[_References]


class _PictureSet(NamedTuple):
    sequence: int
    output_flag: bool
    extra_bits: int


class PictureOrder:
    """Give `follow` the NAL units of each packet in turn, up to its first slice."""

    period = 0  # no length of loss goes unseen

    def __init__(self) -> None:
        self._sequences: dict[int, _Sequence] = {}
        self._sets: dict[int, _PictureSet] = {}
        self._kept: set[int] = set()  # the orders of the pictures that the next can be built on
        self._keys = 0

    @staticmethod
    def is_slice(header: int) -> bool:
        return header >> 1 < 32

    def follow(self, unit: bytes) -> Continuity:
        kind = unit[0] >> 1
        if unit[0] & 1 or unit[1] > 7:  # a further layer
            return UNBROKEN
        if kind < 32:
            return self._follow_slice(kind, Bits(unit[2:42]))
        if kind == _SPS:
            self._read_sequence(Bits(unit[2:]))
        elif kind == _PPS:
            bits = Bits(unit[2:10])
            key, sequence = bits.golomb(), bits.golomb()
            self._sets[key] = _PictureSet(sequence, bool(bits.take(2) & 1), bits.take(3))
        return UNBROKEN

    def _follow_slice(self, kind: int, bits: Bits) -> Continuity:
        if not bits.take(1):  # a later slice of its picture
            return UNBROKEN
        self._keys += kind in _KEYS
        if kind in _IDRS:
            self._kept = {0}
            return UNBROKEN
        bits.take(kind in _KEYS)
        pictures = self._sets[bits.golomb()]
        sequence = self._sequences[pictures.sequence]
        bits.take(pictures.extra_bits)
        bits.golomb()  # the type of slice
        bits.take(pictures.output_flag + 2 * sequence.separate_planes)
        order, period = bits.take(sequence.order_bits), 1 << sequence.order_bits
        sets = sequence.reference_sets
        if bits.take(1):
            references = sets[bits.take((len(sets) - 1).bit_length())]
        else:
            references = _read_references(bits, sets, in_slice=True)
        listed = {(order + step) % period: used for step, used in references}
        absent = [other for other, used in listed.items() if used and other not in self._kept]
        nearest = min(((order - other) % period for other in self._kept), default=1)
        # What is absent counts as there from now on, so that each loss is reported once.
        self._kept = {order, *absent, *self._kept.intersection(listed)}
        if not absent or kind in _KEYS or self._keys <= (kind in _LEADING):
            return UNBROKEN
        return Continuity(Break.CERTAIN, max(nearest - 1, 1))

    def _read_sequence(self, bits: Bits) -> None:
        layers = bits.take(8) >> 1 & 7
        bits.take(96)  # the profile, tier and level
        stated = [bits.take(2) for _ in range(8 if layers else 0)][:layers]
        bits.take(sum(88 * (flags >> 1) + 8 * (flags & 1) for flags in stated))
        key = bits.golomb()
        separate_planes = bits.golomb() == 3 and bool(bits.take(1))
        bits.skip_golombs(2)  # the size
        bits.skip_golombs(4 * bits.take(1) + 2)  # cropping, and bit depths
        order_bits = bits.count(12) + 4
        bits.skip_golombs(3 * (1 + layers * bits.take(1)) + 6)  # buffering, and block sizes
        if bits.take(1) and bits.take(1):
            _skip_scaling_lists(bits)
        if bits.take(3) & 1:  # PCM
            bits.take(8)
            bits.skip_golombs(2)
            bits.take(1)
        sets: list[_References] = []
        for _ in range(bits.count(64)):
            sets.append(_read_references(bits, sets, in_slice=False))
        self._sequences[key] = _Sequence(separate_planes, order_bits, sets)


def _skip_scaling_lists(bits: Bits) -> None:
    for size in range(4):
        for _ in range(2 if size == 3 else 6):
            bits.skip_golombs((size > 1) + min(64, 16 << 2 * size) if bits.take(1) else 1)


def _read_references(bits: Bits, earlier: list[_References], *, in_slice: bool) -> _References:
    """A short-term reference picture set: the earlier pictures, nearest first, then the later."""
    references = []
    if earlier and bits.take(1):  # stated as a change to an earlier set
        base = earlier[-1 - (bits.golomb() if in_slice else 0)]
        shift = (1 - 2 * bits.take(1)) * (bits.golomb() + 1)
        for step in [*(step for step, _ in base), 0]:
            if ((used := bits.take(1)) or bits.take(1)) and step + shift:
                references.append((step + shift, bool(used)))
        return sorted(references, key=lambda it: (it[0] > 0, abs(it[0])))
    for sign, count in [(-1, bits.count(16)), (1, bits.count(16))]:
        step = 0
        for _ in range(count):
            step += sign * (bits.golomb() + 1)
            references.append((step, bool(bits.take(1))))
    return references
