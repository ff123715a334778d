"""The seldom used methods of the classes of _datetime. Each name is a prefix for the class, then the method's."""

import sys
import time
from _datetime import UTC, date, datetime, timedelta, timezone
from _operator import index

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_DAYS = "Mon Tue Wed Thu Fri Sat Sun".split()
_MONTHS = "Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec".split()


def scale(micros: int, by: float, is_division: bool) -> int:
    """Multiply or divide exactly, and round half to even."""
    ratio = by.as_integer_ratio()
    if not isinstance(ratio, tuple):
        raise TypeError(f"unexpected return type from as_integer_ratio(): expected tuple, not {type(ratio).__name__!r}")
    top, bottom = ratio[::-1] if is_division else ratio
    quotient, rest = divmod(micros * top, bottom)
    return quotient + (abs(2 * rest) + quotient % 2 > abs(bottom))


def date___replace__(self: Any, /, **changes: Any) -> Any:
    return self.replace(**changes)


time___replace__ = date___replace__


def moment_utctimetuple(self: datetime) -> time.struct_time:
    offset = datetime.utcoffset(self)
    moment = self - offset if offset else self
    return time.struct_time((*datetime.combine(moment, datetime.time(moment)).timetuple()[:8], 0))


def date_ctime(self: date) -> str:
    clock = date.strftime(self, "%H:%M:%S %Y")
    return f"{_DAYS[date.weekday(self)]} {_MONTHS[self.month - 1]} {self.day:2} {clock}"


def _module(name: str) -> Any:
    return sys.modules.get(name) or __import__(name)


def _week_date(year: int, week: int, day: int) -> date:
    fourth = date(year, 1, 4)
    if not 1 <= index(week) <= date(year, 12, 28).isocalendar().week:
        raise ValueError(f"Invalid week: {week}")
    if not 1 <= index(day) <= 7:
        raise ValueError(f"Invalid weekday: {day} (range is [1, 7])")
    return date.fromordinal(fourth.toordinal() - fourth.weekday() + (week - 1) * 7 + day - 1)


def date_fromisocalendar(cls: Any, year: int, week: int, day: int) -> Any:
    try:
        found = _week_date(year, week, day)
    except OverflowError:
        raise ValueError("ISO calendar component out of range") from None
    return cls(found.year, found.month, found.day)


_WEEK = r"W(?P<week>\d\d)(?:(?P=dash)(?P<nth>\d))??"
_DATE = r"(?P<year>\d{4})(?P<dash>-?)(?:(?P<month>\d\d)(?P=dash)(?P<day>\d\d)|" + _WEEK + ")"
_CLOCK = r"(?P<X>\d\d(?:(?P<Xcolon>:?)\d\d(?:(?P=Xcolon)\d\d(?:[.,]\d+)?)?)?)"
_TIME = _CLOCK.replace("X", "clock") + "(?:(?P<utc>Z)|(?P<sign>[-+])" + _CLOCK.replace("X", "offset") + ")?"


def _match(pattern: str, text: str) -> Any:
    if not isinstance(text, str):
        raise TypeError("fromisoformat: argument must be str")
    found = _module("re").fullmatch("(?as)" + pattern, text)
    if found is None:
        raise ValueError(f"Invalid isoformat string: {text!r}")
    return found


def _read_date(found: Any) -> date:
    if found["week"]:
        return _week_date(int(found["year"]), int(found["week"]), int(found["nth"] or 1))
    return date(int(found["year"]), int(found["month"]), int(found["day"]))


def _read_clock(text: str) -> list[int]:
    digits = text.replace(":", "").ljust(13, "0")
    return [int(digits[:2]), int(digits[2:4]), int(digits[4:6]), int(digits[7:13])]


def _read_time(found: Any) -> tuple[int, list[object]]:
    """The days that 24:00 carries over, and the arguments of time()."""
    zone = UTC if found["utc"] else None
    if found["offset"]:
        hours, minutes, seconds, micros = _read_clock(found["offset"])
        offset = timedelta(0, seconds, micros, 0, minutes, hours)
        zone = timezone(-offset if found["sign"] == "-" else offset)
    hour, *rest = _read_clock(found["clock"] or "")
    if hour == 24 and any(rest):
        raise ValueError("minute, second, and microsecond must be 0 when hour is 24")
    return int(hour == 24), [0 if hour == 24 else hour, *rest, zone]


def date_fromisoformat(cls: Any, text: str) -> Any:
    day = _read_date(_match(_DATE, text))
    return cls(day.year, day.month, day.day)


def time_fromisoformat(cls: Any, text: str, /) -> Any:
    return cls(*_read_time(_match("T?" + _TIME, text))[1])


def moment_fromisoformat(cls: Any, text: str) -> Any:
    found = _match(f"{_DATE}(?:.{_TIME})?", text)
    carry, clock = _read_time(found)
    day = _read_date(found)
    if carry and day == date.max:
        raise ValueError("year must be in 1..9999, not 10000")
    day += timedelta(carry)
    return cls(day.year, day.month, day.day, *clock)


def date_strptime(cls: Any, text: str, pattern: str, /) -> Any:
    return _module("_strptime")._strptime_datetime_date(cls, text, pattern)


def time_strptime(cls: Any, text: str, pattern: str, /) -> Any:
    return _module("_strptime")._strptime_datetime_time(cls, text, pattern)


def moment_strptime(cls: Any, text: str, pattern: str, /) -> Any:
    return _module("_strptime")._strptime_datetime_datetime(cls, text, pattern)


def _naive_utc(cls: Any, timestamp: float, method: str, instead: str) -> Any:
    message = (
        f"datetime.datetime.{method}() is deprecated and scheduled for removal in a future version. "
        f"Use timezone-aware objects to represent datetimes in UTC: datetime.datetime.{instead}datetime.UTC)."
    )
    _module("_warnings").warn(message, DeprecationWarning, 3)
    found = datetime.fromtimestamp(timestamp, UTC)
    return cls(found.year, found.month, found.day, found.hour, found.minute, found.second, found.microsecond, None)


def moment_utcnow(cls: Any) -> Any:
    return _naive_utc(cls, time.time(), "utcnow", "now(")


def moment_utcfromtimestamp(cls: Any, timestamp: float, /) -> Any:
    return _naive_utc(cls, timestamp, "utcfromtimestamp", "fromtimestamp(timestamp, ")


def local_zone(timestamp: int) -> timezone:
    local = time.localtime(timestamp)
    return timezone(timedelta(seconds=local.tm_gmtoff), local.tm_zone)


def _known(offset: timedelta | None, method: str) -> timedelta:
    if offset is None:
        raise ValueError(f"fromutc: non-None {method}() result required")
    return offset


def zone_fromutc(self: Any, moment: datetime, /) -> datetime:
    if not isinstance(moment, datetime):
        raise TypeError("fromutc: argument must be a datetime")
    if moment.tzinfo is not self:
        raise ValueError("fromutc: dt.tzinfo is not self")
    standard = moment + (_known(moment.utcoffset(), "utcoffset") - _known(moment.dst(), "dst"))
    return standard + _known(standard.dst(), "dst")


def zone___reduce__(self: Any) -> object:
    return type(self), getattr(self, "__getinitargs__", tuple)(), self.__getstate__()
