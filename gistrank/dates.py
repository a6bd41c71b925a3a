"""Dates as people write them."""

import re
import time
from datetime import UTC, date, datetime, timedelta

from gistrank.errors import InputError

# A number this large counts milliseconds: as seconds it would be past the year 5000.
_MILLISECONDS_FROM = 1e11
_EPOCH = re.compile(r"-?\d{9,13}(\.\d+)?")
_COMPACT = re.compile(r"(19\d\d|20\d\d)(0[1-9]|1[0-2])(?:(0[1-9]|[12]\d|3[01])([01]\d|2[0-3])([0-5]\d)?)?")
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
        if (spelt := _spelt_out(text)) == text and _EPOCH.fullmatch(text):
            number = float(text)
            seconds = number / 1000 if abs(number) >= _MILLISECONDS_FROM else number
        elif _SERIAL.fullmatch(text):
            seconds = float(round((float(text) - _SERIAL_OF_1970) * 86400))
        else:
            moment = _moment(_IDEOGRAPHIC.sub(r"\1-\2-\3 ", spelt).strip(), end)
            seconds = (moment if moment.tzinfo else moment.replace(tzinfo=UTC)).timestamp()
        datetime.fromtimestamp(seconds, UTC)
    except InputError as error:
        raise type(error)(f"{name} {text!r:.60} {error}; write it as YYYY-MM-DD") from None
    except (ValueError, ArithmeticError):
        raise InputError(f"{name} {text!r:.60} is not a date; write it as YYYY-MM-DD") from None
    return seconds


def is_date(value: object) -> bool:
    try:
        timestamp(value)
    except InputError:
        return False
    return True


def iso(seconds: float) -> str:
    return datetime.fromtimestamp(seconds, UTC).isoformat().replace("+00:00", "Z")


def with_order(text: str, *, day_first: bool) -> str:
    """A date like 01/02/2024 with its year first. Any other text comes back as it is."""
    if not (found := _SLASHED.match(text)):
        return text
    month, day = (found[2], found[1]) if day_first else (found[1], found[2])
    year = found[3] if len(found[3]) == 4 else datetime.strptime(found[3], "%y").year
    return f"{year}-{month:0>2}-{day:0>2}{text[found.end() :]}" if int(month) <= 12 else text


def _offset(zone: str | None, offset: int | None) -> int | None:
    """dateutil itself would only warn of a zone that it does not know, and take the time for local."""
    if zone in _ZONES:
        return _ZONES[zone] * 3600
    if zone and offset is None:
        raise ValueError(zone)
    return offset


def _spelt_out(text: str) -> str:
    """`202401021530` with its separators. Ten such digits are seconds since 1970, if that time has come."""
    found = _COMPACT.fullmatch(text)
    if not found or (len(text) == 10 and int(text) < time.time()):
        return text
    year, month, day, hour, minute = found.groups()
    return f"{year}-{month}" + (f"-{day}T{hour}:{minute or '00'}" if day else "")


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
        return parser.parse(text, default=default, dayfirst=dayfirst, tzinfos=_offset)

    # Nobody writes the year, then the day; and with full stops, nobody writes the month first.
    dotted = bool(re.match(r"\d{1,2}\.\d{1,2}\.", text))
    first, last = read(datetime.min, dotted), read(datetime.max - timedelta(days=365), dotted)
    if first.year != last.year:
        raise InputError("has no year")
    if _SLASHED.match(text) and first != read(datetime.min, True):
        raise AmbiguousDateError("could have the day or the month first (for files, see GISTRANK_DATE_ORDER)")
    return last if end and ":" not in text else first
