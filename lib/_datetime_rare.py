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


class IsoCalendarDate(tuple[int, int, int]):
    """The year, week and weekday of a date in the ISO calendar."""

    __module__ = "datetime"
    __slots__ = ()
    year = property(lambda self: self[0])
    week = property(lambda self: self[1])
    weekday = property(lambda self: self[2])

    def __repr__(self) -> str:
        return f"datetime.IsoCalendarDate(year={self[0]}, week={self[1]}, weekday={self[2]})"

    def __reduce__(self) -> Any:
        return tuple, (tuple(self),)


def _call_text(obj: Any, arguments: list[object]) -> str:
    cls = type(obj)
    if getattr(obj, "tzinfo", None) is not None:
        zone = [f"tzinfo={obj.tzinfo!r}"]
    else:
        zone = []
    fold = ["fold=1"] if getattr(obj, "fold", 0) else []
    arguments += fold + zone if isinstance(obj, datetime) else zone + fold
    prefix = "datetime." if cls.__module__ == "datetime" else ""
    return f"{prefix}{cls.__name__}({', '.join(map(str, arguments))})"


def _clock_fields(obj: Any) -> list[object]:
    return [obj.hour, obj.minute, obj.second, obj.microsecond][: 4 if obj.microsecond else 3 if obj.second else 2]


def delta___repr__(self: timedelta) -> str:
    fields = {"days": self.days, "seconds": self.seconds, "microseconds": self.microseconds}
    return _call_text(self, [f"{name}={value}" for name, value in fields.items() if value] or [0])


def date___repr__(self: date) -> str:
    return _call_text(self, [self.year, self.month, self.day])


def time___repr__(self: Any) -> str:
    return _call_text(self, _clock_fields(self))


def moment___repr__(self: datetime) -> str:
    return _call_text(self, [self.year, self.month, self.day, *_clock_fields(self)])


def scale(micros: int, by: float, is_division: bool) -> int:
    """Multiply or divide exactly, and round half to even."""
    ratio = by.as_integer_ratio()
    if not isinstance(ratio, tuple):
        raise TypeError(f"unexpected return type from as_integer_ratio(): expected tuple, not {type(ratio).__name__!r}")
    top, bottom = ratio[::-1] if is_division else ratio
    quotient, rest = divmod(micros * top, bottom)
    return quotient + (abs(2 * rest) + quotient % 2 > abs(bottom))


def date___format__(self: Any, spec: str, /) -> Any:
    if not isinstance(spec, str):
        raise TypeError(f"__format__() argument 1 must be str, not {type(spec).__name__}")
    return self.strftime(spec) if spec else str(self)


def date___replace__(self: Any, /, **changes: Any) -> Any:
    return self.replace(**changes)


time___format__ = date___format__
time___replace__ = date___replace__


def _time_tuple(self: Any, is_dst: int) -> time.struct_time:
    clock = (self.hour, self.minute, self.second) if isinstance(self, datetime) else (0, 0, 0)
    day_of_year = date.toordinal(self) - date(self.year, 1, 1).toordinal() + 1
    return time.struct_time((self.year, self.month, self.day, *clock, date.weekday(self), day_of_year, is_dst))


def date_timetuple(self: date) -> time.struct_time:
    return _time_tuple(self, -1)


def moment_timetuple(self: datetime) -> time.struct_time:
    dst = datetime.dst(self)
    return _time_tuple(self, -1 if dst is None else int(bool(dst)))


def moment_utctimetuple(self: datetime) -> time.struct_time:
    offset = datetime.utcoffset(self)
    return _time_tuple(self - offset if offset else self, 0)


def date_ctime(self: date) -> str:
    year, month, day, hour, minute, second, weekday, *_ = _time_tuple(self, 0)
    return f"{_DAYS[weekday]} {_MONTHS[month - 1]} {day:2} {hour:02}:{minute:02}:{second:02} {year:04}"


def _expand(self: Any, code: str, year: int) -> str:
    """What replaces a directive that time.strftime does not know, or does not pad."""
    has_zone = getattr(self, "tzinfo", None) is not None
    match code:
        case "f":
            return f"{getattr(self, 'microsecond', 0):06}"
        case "z" | ":z":
            offset = self.utcoffset() if has_zone else None
            text = "" if offset is None else str(timezone(offset))[3:] or "+00:00"
            return text.replace(":", "") if code == "z" else text
        case "Z":
            name = self.tzname() if has_zone else None
            replaced = "" if name is None else name.replace("%", "%%")
            if not isinstance(replaced, str):
                raise TypeError("tzname.replace() did not return a string")
            return replaced
        case "Y" | "F" if year < 1000:
            return f"{year:04}" + ("-%m-%d" if code == "F" else "")
        case "C" if year < 1000:
            return f"{year // 100:02}"
        case "G" if year <= 1000:
            return f"{date_isocalendar(self)[0]:04}"
    return "%" + code


def _format(self: Any, pattern: str, fields: Any) -> str:
    if not isinstance(pattern, str):
        raise TypeError(f"strftime() argument 1 must be str, not {type(pattern).__name__}")
    parts, start = [], 0
    while (at := pattern.find("%", start)) >= 0:
        end = at + (3 if pattern.startswith(":z", at + 1) else 2)
        parts += [pattern[start:at], _expand(self, pattern[at + 1 : end], fields[0])]
        start = end
    return time.strftime("".join(parts) + pattern[start:], fields)


def date_strftime(self: date, format: str) -> str:
    return _format(self, format, self.timetuple())


def time_strftime(self: Any, format: str) -> str:
    return _format(self, format, (1900, 1, 1, self.hour, self.minute, self.second, 0, 1, -1))


def date_isocalendar(self: date) -> IsoCalendarDate:
    # A week belongs to the year of its Thursday.
    weekday = date.weekday(self)
    thursday = date.fromordinal(date.toordinal(self) - weekday + 3)
    return IsoCalendarDate((thursday.year, (thursday - date(thursday.year, 1, 1)).days // 7 + 1, weekday + 1))


def date_today(cls: Any) -> Any:
    return cls.fromtimestamp(time.time())


def date_fromtimestamp(cls: Any, timestamp: float, /) -> Any:
    if timestamp is None:
        raise TypeError("'NoneType' object cannot be interpreted as an integer")
    return cls(*time.localtime(timestamp)[:3])


def _module(name: str) -> Any:
    return sys.modules.get(name) or __import__(name)


def _week_date(year: int, week: int, day: int) -> date:
    fourth = date(year, 1, 4)
    if not 1 <= index(week) <= date_isocalendar(date(year, 12, 28))[1]:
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
