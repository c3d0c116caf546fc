import datetime as dt

import pytest
from hypothesis import given
from hypothesis import strategies as st

from calvaria.engine import InputError
from calvaria.engine.io.dates import format_date, parse_date
from calvaria.engine.io.quantities import parse_age, parse_amount, parse_gestation


@pytest.mark.parametrize(
    ("text", "dimension", "unit", "expected"),
    [
        ("43,5", "length", "cm", 435),
        ("17 1/4 in", "length", "cm", 438.15),
        ('17¼"', "length", "cm", 438.15),
        ("3' 2\"", "length", "cm", 965.2),
        ("0.87 m", "length", "cm", 870),
        ("7 lb 6 oz", "mass", "kg", 3.34524),
        ("3,562", "mass", "kg", 3.562),
        ("3,562", "mass", "g", 3.562),
        ("3 562 g", "mass", "kg", 3.562),
        ("1,234", "time", "days", 1234),
        ("2y 3m", "time", None, 821.8125),
    ],
)
def test_amounts(text, dimension, unit, expected):
    assert parse_amount(text, dimension, unit) == pytest.approx(expected, rel=1e-5)


@pytest.mark.parametrize(
    "text", ["43.5.1", "43 44", "43-44", "<43", "43 kg", "inf", "1e999", "4 cm 4 cm"]
)
def test_what_is_no_length(text):
    with pytest.raises(InputError):
        parse_amount(text, "length", "cm")


@pytest.mark.parametrize("text", ["32+4", "32w4d", "32 4/7", "32 weeks 4 days", "228", "32 + 4"])
def test_gestations(text):
    assert parse_gestation(text) == 228


@pytest.mark.parametrize("text", ["32+7", "60", "12", "preterm"])
def test_what_is_no_gestation(text):
    with pytest.raises(InputError):
        parse_gestation(text)


def test_an_age_needs_its_unit():
    assert [parse_age(text) for text in ("14d", "6w", "6mo", "1.5y")] == [14, 42, 182.625, 547.875]
    with pytest.raises(InputError, match="needs a unit"):
        parse_age("6")


@given(
    st.dates(dt.date(1990, 1, 1), dt.date(2026, 1, 1)),
    st.sampled_from(
        [
            "%Y-%m-%d",
            "%Y/%m/%d",
            "%Y%m%d",
            "%d-%b-%y",
            "%B %d, %Y",
            "%a, %d %b %Y",
            "%d.%m.%Y",
            "%d/%m/%y 9:30",
        ]
    ),
)
def test_dates(day, spelling):
    assert format_date(parse_date(day.strftime(spelling), "dmy")) == day.isoformat()


@pytest.mark.parametrize("text", ["01/02/2026", "2026-02-30", "March 2026"])
def test_a_date_is_never_guessed(text):
    with pytest.raises(InputError):
        parse_date(text)


@given(st.text("0123456789 ,./-+'\"¼eincmwdkgT:", max_size=14) | st.text(max_size=8))
def test_any_text_gives_a_number_or_a_message(text):
    for parse in (parse_age, parse_gestation, parse_date):
        try:
            assert abs(parse(text)) < 1e6
        except InputError as error:
            assert str(error)
