"""Whatever is done to a valid file or typed in a cell, it is read or clearly refused."""

import json
import math
import re
from contextlib import suppress

import pytest
from hypothesis import HealthCheck, example, given, settings
from hypothesis import strategies as st

from calvaria.engine import InputError
from calvaria.engine.io.dates import parse_date
from calvaria.engine.io.quantities import parse_age, parse_amount, parse_gestation

from .sample_files import assert_clear, samples, unzipped, zipped

NUMBERS = [b"", b"0", b"-1", b"3", b"65536", b"2000000000", b"1e308", b"nan", b"inf", b"9" * 400]
PIECES = [
    b"",
    b"\0",
    b"\n",
    b"\r",
    b'"',
    b",",
    b"=",
    b"\xff\xff\xff\x7f",
    b"\0\0\xc0\x7f",
    b"\\ud800",
]
VALUES = [None, True, 0, -1, 10**400, math.nan, "", "x", "\ud800", [], [[]], {}, {"a": 1}]

reusing_fixtures = settings(suppress_health_check=[HealthCheck.function_scoped_fixture])


def mutated(data, random):
    """With a number replaced, or a few bytes changed, put in or taken out, often in the header."""
    if data.startswith(b"PK") and random.random() < 0.8:
        members = unzipped(data)
        name = random.choice(sorted(members))
        return zipped(members | {name: mutated(members[name], random)})
    start = random.randrange(min(len(data), random.choice([500, len(data)])))
    if random.random() < 0.4 and (number := re.compile(rb"[\d.]+").search(data, start)):
        return data[: number.start()] + random.choice(NUMBERS) + data[number.end() :]
    piece = random.choice([random.choice(PIECES), random.randbytes(1)])
    return data[:start] + piece + data[start + random.choice([len(piece), len(piece), 0, 30]) :]


def places(value):
    """Each container in a JSON value, with each of its keys."""
    if isinstance(value, dict | list):
        for key in value if isinstance(value, dict) else range(len(value)):
            yield value, key
            yield from places(value[key])


def read_or_refuse(path, data, capfd):
    path.write_bytes(data)
    try:
        samples()[path.name].read(path)
    except InputError as error:
        assert_clear(error, path)
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize("name", samples())
@reusing_fixtures
@given(random=st.randoms(use_true_random=True))
def test_mutated_files(tmp_path, capfd, name, random):
    read_or_refuse(tmp_path / name, mutated(samples()[name].data, random), capfd)


@pytest.mark.parametrize("name", ["fhir.json", "points.mrk.json", "lms.calvaria", "case.calvaria"])
@settings(reusing_fixtures, max_examples=100)
@given(drawn=st.data(), value=st.sampled_from(VALUES))
def test_json_with_any_value_in_any_place(tmp_path, capfd, name, drawn, value):
    data = samples()[name].data
    members = {} if name.endswith("json") else unzipped(data)
    document = json.loads(members.get("document.json", data))
    container, key = drawn.draw(st.sampled_from(list(places(document))))
    container[key] = value
    text = json.dumps(document).encode()
    data = zipped(members | {"document.json": text}) if members else text
    read_or_refuse(tmp_path / name, data, capfd)


WORDS = [*"0179 .,/-+:e'½²٣T", "12", "2025", "1e308", "9" * 20, "mar", "kg", "lb", "w", "d", "y"]


@settings(max_examples=500)
@given(st.lists(st.sampled_from(WORDS), max_size=8).map("".join) | st.text(max_size=12))
@example("1e308y")
@example("2025-01-" + "1" * 5000)
def test_any_cell_is_a_finite_number_or_refused(cell):
    for parse in (
        parse_date,
        parse_age,
        parse_gestation,
        lambda c: parse_amount(c, "time", "days"),
    ):
        with suppress(InputError):
            assert math.isfinite(parse(cell))
