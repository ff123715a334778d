"""The calendar, time zones and the environment."""
import datetime
import os
import subprocess
import time

moment = time.gmtime(1_000_000_000.9)
print(moment, moment.tm_gmtoff, time.asctime(moment))
print(ascii(time.strftime("%Y-%m-%d é\0%H:%M:%S %j %%", moment)), time.gmtime(-0.5)[:6])

os.environ["TZ"] = "EST+05EDT,M4.1.0,M10.5.0"
time.tzset()
local = time.localtime(1_000_000_000)
print(time.tzname, time.timezone, time.altzone, local[:6], local.tm_zone, time.mktime(local))
print(subprocess.check_output("echo $TZ", shell=True))

for call, argument in (time.sleep, -1), (time.sleep, float("nan")), (time.gmtime, 1e200), (time.asctime, (0, 13) + (1,) * 7):
    try:
        call(argument)
    except (ValueError, OverflowError) as error:
        print(type(error).__name__, error)

# CPython's own class takes no state from a pickle.
print(datetime.UTC.__reduce__()[2])
