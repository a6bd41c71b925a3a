"""Dates as people write them."""

import re
import warnings
from datetime import UTC, date, datetime, timedelta

from gistrank.errors import InputError

# A number this large counts milliseconds: as seconds it would be past the year 5000.
_MILLISECONDS_FROM = 1e11
_EPOCH = re.compile(r"-?\d{9,13}(\.\d+)?")
_ZONES = {"EST": -5, "EDT": -4, "CST": -6, "CDT": -5, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7}  # RFC 822
_ZONES |= {"CET": 1, "CEST": 2}


def timestamp(value: object, *, name: str = "date", end: bool = False) -> float:
    """Seconds since 1970. With no zone, UTC. With `end`, a year, month or day means its last moment."""
    text = value.isoformat() if isinstance(value, date) else str(value).strip()
    try:
        if _EPOCH.fullmatch(text):
            number = float(text)
            seconds = number / 1000 if abs(number) >= _MILLISECONDS_FROM else number
        else:
            moment = _moment(text, end)
            seconds = (moment if moment.tzinfo else moment.replace(tzinfo=UTC)).timestamp()
        datetime.fromtimestamp(seconds, UTC)
    except InputError as error:
        raise InputError(f"{name} {text!r:.60} {error}; write it as YYYY-MM-DD") from None
    except (ValueError, ArithmeticError, Warning):
        raise InputError(f"{name} {text!r:.60} is not a date; write it as YYYY-MM-DD") from None
    return seconds


def iso(seconds: float) -> str:
    return datetime.fromtimestamp(seconds, UTC).isoformat().replace("+00:00", "Z")


def _moment(text: str, end: bool) -> datetime:
    if not end:
        try:
            return datetime.fromisoformat(text)
        except ValueError:
            pass
    from dateutil import parser

    def read(default: datetime, dayfirst: bool) -> datetime:
        with warnings.catch_warnings(action="error"):  # an unknown time zone is only a warning
            zones = {zone: hours * 3600 for zone, hours in _ZONES.items()}
            return parser.parse(text, default=default, dayfirst=dayfirst, tzinfos=zones)

    # Nobody writes the year, then the day; and with full stops, nobody writes the month first.
    dotted = bool(re.match(r"\d{1,2}\.\d{1,2}\.", text))
    first, last = read(datetime.min, dotted), read(datetime.max - timedelta(days=365), dotted)
    if first.year != last.year:
        raise InputError("has no year")
    if re.match(r"\d{1,2}[/-]\d{1,2}[/-]", text) and first != read(datetime.min, True):
        raise InputError("could have the day or the month first")
    return last if end and ":" not in text else first
