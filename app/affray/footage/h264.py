"""Noticing lost H.264 frames. Each slice counts the reference frames before it, in `frame_num`."""

from typing import NamedTuple

from affray.footage.bits import Bits
from affray.footage.continuity import UNBROKEN, Break, Continuity

_SLICE, _IDR, _SPS, _PPS = 1, 5, 7, 8
_P, _B, _I = 0, 1, 2
_HIGH_PROFILES = {44, 83, 86, 100, 110, 118, 122, 128, 134, 135, 138, 139, 244}


class _Sequence(NamedTuple):
    chroma: bool
    separate_planes: bool
    number_bits: int
    order_type: int
    order_bits: int  # for order type 1: whether slices state a delta
    references: int
    gaps_allowed: bool
    frames_only: bool


class _PictureSet(NamedTuple):
    sequence: int
    bottom_order: bool
    references: tuple[int, int]
    weighted: tuple[bool, bool]  # P slices, and B slices
    redundant: bool


class FrameNumbers:
    """Give `follow` the NAL units of each packet in turn, up to its first slice."""

    def __init__(self) -> None:
        self.period = 0  # a loss of just this many frames leaves the count unbroken
        self._sequences: dict[int, _Sequence] = {}
        self._sets: dict[int, _PictureSet] = {}
        self._number: int | None = None  # of the latest reference frame
        self._reference = b""  # its first slice
        self._counts = False  # a few encoders leave every number at 0

    @staticmethod
    def is_slice(header: int) -> bool:
        return 1 <= header & 31 <= _IDR

    def follow(self, unit: bytes) -> Continuity:
        kind = unit[0] & 31
        if kind in (_SLICE, _IDR):
            return self._follow_slice(unit)
        if kind == _SPS:
            bits = Bits(unit[1:])
            profile, key = bits.take(24) >> 16, bits.golomb()
            self._sequences[key] = _read_sequence(bits, profile)
            self.period = 1 << self._sequences[key].number_bits
        elif kind == _PPS:
            bits = Bits(unit[1:])
            key = bits.golomb()
            self._sets[key] = _read_picture_set(bits)
        return UNBROKEN

    def _follow_slice(self, unit: bytes) -> Continuity:
        bits = Bits(unit[1:9])
        if not bits.take(1):  # a later slice of its picture
            return UNBROKEN
        slice_type = bits.golomb() % 5
        sequence = self._sequences[self._sets[bits.golomb()].sequence]
        number = bits.take(sequence.number_bits + 2 * sequence.separate_planes) % self.period
        is_field = not sequence.frames_only and bits.take(1)
        before, earlier, is_reference = self._number, self._reference, unit[0] > 31
        self._counts |= number > 0
        self._number = number if is_reference else (number - 1) % self.period
        if is_reference:
            self._reference = unit
        if before is None or unit[0] & 31 == _IDR or not self._counts:
            return UNBROKEN
        missing = (number - before - 1) % self.period
        repeated = missing == self.period - 1
        if not missing or (repeated and is_field) or (number == 1 and self._restarts(earlier)):
            return UNBROKEN
        if slice_type == _I:
            return Continuity(Break.BEFORE_INTRA, missing)
        # Where a layer of frames was dropped on purpose, the rest may use older references.
        if sequence.gaps_allowed and missing < sequence.references:
            return UNBROKEN
        tolerated = (sequence.gaps_allowed and not repeated) or (repeated and not is_reference)
        return Continuity(Break.POSSIBLE if tolerated else Break.CERTAIN, missing)

    def _restarts(self, unit: bytes) -> bool:
        """Whether a reference picture starts the count again, by memory management operation 5."""
        if not unit or unit[0] & 31 == _IDR:
            return False
        bits = Bits(unit[1:])
        _, slice_type, pictures = bits.golomb(), bits.golomb() % 5, self._sets[bits.golomb()]
        _skip_to_marking(bits, slice_type, self._sequences[pictures.sequence], pictures)
        if bits.take(1):
            while (operation := bits.count(6)) not in (0, 5):
                bits.skip_golombs(1 + (operation == 3))
            return operation == 5
        return False


def _read_sequence(bits: Bits, profile: int) -> _Sequence:
    chroma, separate_planes = 1, False
    if profile in _HIGH_PROFILES:
        chroma = bits.golomb()
        separate_planes = chroma == 3 and bool(bits.take(1))
        bits.skip_golombs(2)  # bit depths
        if bits.take(2) & 1:
            for matrix in range(12 if chroma == 3 else 8):
                if bits.take(1):
                    _skip_scaling_list(bits, 16 if matrix < 6 else 64)
    number_bits, order_type, order_bits = bits.count(12) + 4, bits.golomb(), 0
    if order_type == 0:
        order_bits = bits.count(12) + 4
    elif order_type == 1:
        order_bits = 1 - bits.take(1)
        bits.skip_golombs(2)
        bits.skip_golombs(bits.count(255))
    references, gaps_allowed = bits.golomb(), bool(bits.take(1))
    bits.skip_golombs(2)  # the size
    return _Sequence(
        chroma=chroma > 0 and not separate_planes,
        separate_planes=separate_planes,
        number_bits=number_bits,
        order_type=order_type,
        order_bits=order_bits,
        references=references,
        gaps_allowed=gaps_allowed,
        frames_only=bool(bits.take(1)),
    )


def _skip_scaling_list(bits: Bits, size: int) -> None:
    scale = 8
    for _ in range(size):
        if not (scale := (scale + bits.signed()) % 256):
            break


def _read_picture_set(bits: Bits) -> _PictureSet:
    sequence, bottom_order = bits.golomb(), bool(bits.take(2) & 1)
    bits.count(0)  # slice groups, which FFmpeg cannot decode either
    references = bits.count(31) + 1, bits.count(31) + 1
    weighted = bool(bits.take(1)), bits.take(2) == 1
    bits.skip_golombs(3)  # quantisers
    return _PictureSet(sequence, bottom_order, references, weighted, bool(bits.take(3) & 1))


def _skip_to_marking(bits: Bits, kind: int, sequence: _Sequence, pictures: _PictureSet) -> None:
    """Read a slice's header from its frame number to its marking of reference pictures."""
    bits.take(2 * sequence.separate_planes + sequence.number_bits)
    is_field = not sequence.frames_only and bool(bits.take(1))
    bits.take(is_field)
    if sequence.order_type == 0:
        bits.take(sequence.order_bits)
    if sequence.order_bits:
        bits.skip_golombs((sequence.order_type == 1) + (pictures.bottom_order and not is_field))
    bits.skip_golombs(pictures.redundant)
    if kind not in (_P, _B):
        return
    bits.take(kind == _B)  # direct prediction
    lists = pictures.references[: 1 + kind]
    counts = [bits.count(31) + 1 for _ in lists] if bits.take(1) else list(lists)
    for _ in lists:
        if bits.take(1):  # the list is reordered
            while bits.count(3) != 3:
                bits.golomb()
    if pictures.weighted[kind]:
        bits.skip_golombs(1 + sequence.chroma)
        for _ in range(sum(counts)):
            bits.skip_golombs(2 * bits.take(1))
            bits.skip_golombs(4 * bits.take(sequence.chroma))
