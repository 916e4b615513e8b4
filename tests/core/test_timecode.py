import pytest

from affray.core.errors import AffrayError
from affray.core.timecode import parse_rate, parse_shape, parse_time


@pytest.mark.parametrize(
    ("text", "time"),
    [
        ("1m30s", 90),
        ("1m30", 90),
        ("90S", 90),
        ("1h 2min 3.5s", 3723.5),
        ("1.5h", 5400),
        ("90m", 5400),
    ],
)
def test_a_time_may_have_units(text, time):
    assert parse_time(text) == time


@pytest.mark.parametrize("text", ["16:9", "16x9", "16X9", "16/9", "16 × 9", "1920x1080"])
def test_a_shape_may_be_any_ratio(text):
    assert parse_shape(text) == pytest.approx(16 / 9)


@pytest.mark.parametrize("text", ["30000/1001", "29.97003", "29.97003 fps"])
def test_a_rate_may_be_a_fraction(text):
    assert parse_rate(text) == pytest.approx(30000 / 1001)


@pytest.mark.parametrize("parse", [parse_time, parse_shape, parse_rate])
@pytest.mark.parametrize(
    "text", ["", "s", "nan", "inf", "1e999", "-1", "1/0", "1h30", "30s1m", "500ms", "9" * 400]
)
def test_anything_else_is_a_short_plain_error(parse, text):
    with pytest.raises(AffrayError) as refusal:
        parse(text)
    assert len(str(refusal.value)) < 120
