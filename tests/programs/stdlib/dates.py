import copy
import pickle
from datetime import UTC, date, datetime, time, timedelta, timezone, tzinfo

print(type(date.weekday).__name__)
for ordinal in [*range(1, 3_652_060, 997), *range(730_000, 730_600), 3_652_059]:
    day = date.fromordinal(ordinal)
    assert date(day.year, day.month, day.day).toordinal() == ordinal
print(date.max.toordinal(), date(2000, 2, 28) + timedelta(2), date(2021, 1, 3).isocalendar(), date.min.ctime())

span = timedelta(days=-1.5, microseconds=2.5)
print(repr(span), span, span * 0.3, span / 7, span // 7, divmod(span, timedelta(hours=5)), span.total_seconds())
print(timedelta.max, timedelta.min, timedelta(microseconds=1.5), timedelta(microseconds=-0.5))

india = timezone(timedelta(hours=5, minutes=30))
moment = datetime(2024, 2, 29, 23, 59, 1, 500, india, fold=1)
print(repr(moment), moment.astimezone(UTC), moment.timestamp(), moment.isoformat("_", "milliseconds"))
print(f"{moment:%Y %j %f %z %:z %Z %%}", moment.utctimetuple(), moment - timedelta(days=366))
print(datetime.fromtimestamp(-1.25, UTC), datetime.strptime("3 2001", "%d %Y"), repr(moment.timetz()))
for text in ["2020-01-02", "2020-01-02T03:04:05.6Z", "2020-01-02 03:04:05-01:30", "2020W011T0304"]:
    print(repr(datetime.fromisoformat(text)))
print(moment == moment.astimezone(UTC), hash(moment) == hash(moment.astimezone(UTC)), moment == moment.date())
for value in [moment, moment.date(), moment.timetz(), span, india, UTC]:
    assert all(pickle.loads(pickle.dumps(value, protocol)) == value for protocol in range(6))
    assert copy.deepcopy(value) == value


class Summer(tzinfo):
    def utcoffset(self, moment):
        return timedelta(hours=2)

    def dst(self, moment):
        return timedelta(hours=1)


class Stamp(datetime):
    pass


print(moment.astimezone(Summer()), repr(Stamp(2000, 1, 1) + span), isinstance(moment, date))
for fail in [
    lambda: date(2023, 2, 29),
    lambda: time(24),
    lambda: date.max + timedelta(1),
    lambda: moment < datetime.min,
    lambda: timedelta("1"),
    lambda: timedelta(10**9),
    lambda: timezone(timedelta(1)),
]:
    try:
        fail()
    except (ValueError, OverflowError, TypeError) as error:
        print(type(error).__name__, error)
