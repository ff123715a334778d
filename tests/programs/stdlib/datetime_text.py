"""Dates and times as text, and their calendar fields."""

import pickle
from datetime import UTC, date, datetime, time, timedelta, timezone


class Later(datetime):
    pass


odd = timezone(-timedelta(hours=3, seconds=5, microseconds=7), "100%d")
subjects = [date(5, 1, 1), date(2021, 1, 3), date(2024, 12, 30), date.max, time(), time(1, 2, 3, 4, odd, fold=1)]
subjects += [datetime(2020, 2, 29, 23), datetime(999, 12, 31, 1, 2, 3, 40, UTC, fold=1), Later(2020, 1, 2, 3, 0, 5, 0, odd)]
for subject in subjects:
    print(repr(subject), subject, subject.isoformat(), f"{subject}|{subject:%H é %%Y %}")
    print(subject.strftime("%Y %G %C %y %m %d %j %H %M %S %f %F %T [%z] [%:z] [%Z]"), subject.strftime(format="%a %b %d"))
    if isinstance(subject, date):
        week = subject.isocalendar()
        print(week, week.year, week.week, week.weekday, pickle.loads(pickle.dumps(week)), subject.ctime())
        print(subject.timetuple(), subject.timetuple().tm_zone)
    if isinstance(subject, datetime):
        print(subject.isoformat("é", "minutes"), subject.utctimetuple())
print(repr(timedelta()), repr(timedelta(-1, 0, 5)), repr(timedelta.max), repr(timedelta.min))
moment = datetime.fromtimestamp(1e9 + 0.25)
print(moment.timestamp(), date.fromtimestamp(1e9 + 0.25) == moment.date(), type(Later.today()).__name__)
for timestamp in (1e12, -1e12, 1e30, None):
    try:
        date.fromtimestamp(timestamp)
    except (ValueError, OverflowError, TypeError) as error:
        print(type(error).__name__)
