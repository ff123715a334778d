import copy
import os
import sys
import time

moment = time.struct_time(range(9), {"tm_zone": "UTC"})
print(moment, moment.tm_zone, moment.tm_gmtoff, len(moment), moment.n_fields)
print(copy.copy(moment).tm_zone, copy.replace(moment, tm_year=2000)[:2], moment.__match_args__[:2])
status = os.stat_result(range(10))
print(status, status.st_mtime, status.n_unnamed_fields)

for make in (
    lambda: time.struct_time(range(8)),
    lambda: time.struct_time(range(10), {"tm_zone": ""}),
    lambda: copy.replace(moment, year=1),
    lambda: type(sys.version_info)(sys.version_info),
):
    try:
        make()
    except TypeError as error:
        print(error)
