"""Reading the fields of an H.264 or H.265 header."""


class Bits:
    """Raises ValueError at a read past the end."""

    __slots__ = ("_left", "_value")

    def __init__(self, escaped: bytes) -> None:
        data = escaped.replace(b"\0\0\3", b"\0\0")
        self._value, self._left = int.from_bytes(data), 8 * len(data)

    def take(self, count: int) -> int:
        self._left = left = self._left - count
        field = self._value >> left
        self._value -= field << left
        return field

    def golomb(self) -> int:
        """An unsigned Exp-Golomb number."""
        return self.take(2 * (self._left - self._value.bit_length()) + 1) - 1

    def signed(self) -> int:
        code = self.golomb()
        return (code + 1) // 2 if code % 2 else -code // 2

    def count(self, most: int) -> int:
        """As `golomb`, for a number that the standard limits."""
        if (number := self.golomb()) > most:
            raise ValueError(number)
        return number

    def skip_golombs(self, count: int) -> None:
        for _ in range(count):
            self.golomb()
