"""Dates as people write them."""

import re
import warnings
from datetime import UTC, date, datetime, timedelta

from gistrank.errors import InputError

# A number this large counts milliseconds: as seconds it would be past the year 5000.
_MILLISECONDS_FROM = 1e11
_EPOCH = re.compile(r"-?\d{9,13}(\.\d+)?")
_SERIAL = re.compile(r"[2-6]\d{4}(\.\d+)?")  # a spreadsheet's count of days, for 1954 to 2091
_SERIAL_OF_1970 = 25569
_SLASHED = re.compile(r"\s*(\d{1,2})[/-](\d{1,2})[/-](\d{4}|\d\d)(?!\d)")
_IDEOGRAPHIC = re.compile(r"^(\d{4}) ?[年년] ?(\d{1,2}) ?[月월] ?(\d{1,2}) ?[日일]")
_ZONES = {"EST": -5, "EDT": -4, "CST": -6, "CDT": -5, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7}  # RFC 822
_ZONES |= {"CET": 1, "CEST": 2}


class AmbiguousDateError(InputError):
    """Either the day or the month could be first."""


def timestamp(value: object, *, name: str = "date", end: bool = False) -> float:
    """Seconds since 1970. With no zone, UTC. With `end`, a year, month or day means its last moment."""
    text = value.isoformat() if isinstance(value, date) else str(value).strip()
    try:
        if _EPOCH.fullmatch(text):
            number = float(text)
            seconds = number / 1000 if abs(number) >= _MILLISECONDS_FROM else number
        elif _SERIAL.fullmatch(text):
            seconds = float(round((float(text) - _SERIAL_OF_1970) * 86400))
        else:
            moment = _moment(_IDEOGRAPHIC.sub(r"\1-\2-\3 ", text).strip(), end)
            seconds = (moment if moment.tzinfo else moment.replace(tzinfo=UTC)).timestamp()
        datetime.fromtimestamp(seconds, UTC)
    except InputError as error:
        raise type(error)(f"{name} {text!r:.60} {error}; write it as YYYY-MM-DD") from None
    except (ValueError, ArithmeticError, Warning):
        raise InputError(f"{name} {text!r:.60} is not a date; write it as YYYY-MM-DD") from None
    return seconds


def iso(seconds: float) -> str:
    return datetime.fromtimestamp(seconds, UTC).isoformat().replace("+00:00", "Z")


def with_order(text: str, *, day_first: bool) -> str:
    """A date like 01/02/2024 with its year first. Any other text comes back as it is."""
    if not (found := _SLASHED.match(text)):
        return text
    month, day = (found[2], found[1]) if day_first else (found[1], found[2])
    year = found[3] if len(found[3]) == 4 else datetime.strptime(found[3], "%y").year
    return f"{year}-{month:0>2}-{day:0>2}{text[found.end() :]}" if int(month) <= 12 else text


def _moment(text: str, end: bool) -> datetime:
    if len(text) > 100:
        raise ValueError(text)
    if not end:
        try:
            return datetime.fromisoformat(text)
        except ValueError:
            pass
    from dateutil import parser

    # JavaScript's "GMT+0100 (CET)" means ahead of UTC, and dateutil would read it as behind.
    text = re.sub(r"\b(?:GMT|UTC)(?=[+-]\d)|\(.*\)$", " ", text)

    def read(default: datetime, dayfirst: bool) -> datetime:
        with warnings.catch_warnings(action="error"):  # an unknown time zone is only a warning
            zones = {zone: hours * 3600 for zone, hours in _ZONES.items()}
            return parser.parse(text, default=default, dayfirst=dayfirst, tzinfos=zones)

    # Nobody writes the year, then the day; and with full stops, nobody writes the month first.
    dotted = bool(re.match(r"\d{1,2}\.\d{1,2}\.", text))
    first, last = read(datetime.min, dotted), read(datetime.max - timedelta(days=365), dotted)
    if first.year != last.year:
        raise InputError("has no year")
    if _SLASHED.match(text) and first != read(datetime.min, True):
        raise AmbiguousDateError("could have the day or the month first (for files, see GISTRANK_DATE_ORDER)")
    return last if end and ":" not in text else first
