from datetime import UTC, date, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gistrank.dates import iso, timestamp
from gistrank.errors import InputError


@pytest.mark.parametrize(
    "written",
    [
        *("2024-03-15", " 2024/03/15 ", "20240315", "15.03.2024", "15/03/2024", "3/15/2024", "15 Mar 2024"),
        *("March 15th, 2024", "2024年3月15日", "2024-03-15T01:00:00+01:00", "Thu, 14 Mar 2024 19:00:00 EST"),
        "Fri Mar 15 2024 01:00:00 GMT+0100 (Central European Standard Time)",
        *(date(2024, 3, 15), 1710460800, "1710460800000", 45366),
    ],
)
def test_usual_spellings_give_the_same_moment(written):
    assert iso(timestamp(written)) == "2024-03-15T00:00:00Z"


@pytest.mark.parametrize(
    ("written", "cause"),
    [
        ("01/02/2024", "day or the month"),
        ("15 March", "no year"),
        ("soon", "not a date"),
        ("2024-02-30", "not a date"),
    ],
)
def test_an_unclear_date_is_refused_with_its_cause(written, cause):
    with pytest.raises(InputError, match=cause):
        timestamp(written)


@pytest.mark.parametrize(
    ("written", "last"), [("2024", "2024-12-31"), ("2024-02", "2024-02-29"), ("2024-02-03", "2024-02-03")]
)
def test_the_end_of_a_period_is_its_last_moment(written, last):
    assert iso(timestamp(written, end=True)).startswith(f"{last}T23:59:59")


@given(st.datetimes(datetime(1000, 1, 1), datetime(9000, 1, 1), timezones=st.just(UTC)))
def test_a_printed_date_reads_back(moment):
    seconds = moment.replace(microsecond=0).timestamp()
    assert timestamp(iso(seconds)) == seconds


@given(st.text("0123456789-/.:+ TZMar", max_size=24), st.booleans())
def test_any_text_is_a_printable_date_or_a_refusal(text, end):
    try:
        seconds = timestamp(text, end=end)
    except InputError as error:
        assert "YYYY-MM-DD" in str(error)
    else:
        assert iso(seconds).endswith("Z")


@pytest.mark.parametrize(
    ("value", "expected"),
    [
        ("202401021530", "2024-01-02T15:30:00Z"),
        (202401021530, "2024-01-02T15:30:00Z"),
        ("20240102153059", "2024-01-02T15:30:59Z"),
        ("2099010215", "2099-01-02T15:00:00Z"),
        ("201212", "2012-12-01T00:00:00Z"),
        ("946684800000", "2000-01-01T00:00:00Z"),
    ],
)
def test_digits_that_spell_a_date_are_that_date(value, expected):
    assert iso(timestamp(value)) == expected


def test_reading_a_date_leaves_the_warnings_of_the_process_alone(monkeypatch):
    timestamp("15 Mar 2024")
    for name in ("catch_warnings", "simplefilter", "filterwarnings", "warn"):
        monkeypatch.setattr(f"warnings.{name}", None)
    try:
        assert iso(timestamp("15 Mar 2024 10:00 EST", end=True)) == "2024-03-15T15:00:00Z"
        with pytest.raises(InputError, match="is not a date"):
            timestamp("15 Mar 2024 10:00 XYZ")
    finally:
        monkeypatch.undo()
