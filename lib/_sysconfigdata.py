"""What sysconfig reports about the build."""

import sys

build_time_vars: dict[str, str | int] = {
    "ABIFLAGS": sys.abiflags,
    "EXE": "",
    "EXT_SUFFIX": ".so",
    "LDVERSION": "3.14t",
    "LIBDEST": sys._stdlib_dir,  # type: ignore[attr-defined]
    "MACHDEP": sys.platform,
    "MULTIARCH": sys.implementation._multiarch,
    "Py_DEBUG": 0,
    "Py_ENABLE_SHARED": 0,
    "Py_GIL_DISABLED": 1,
    "SIZEOF_VOID_P": 8,
    "SOABI": sys.implementation.cache_tag,
    "TEST_MODULES": "no",
    "TZPATH": "/usr/share/zoneinfo:/usr/lib/zoneinfo:/usr/share/lib/zoneinfo:/etc/zoneinfo",
    "VERSION": "3.14",
    "WITH_DOC_STRINGS": 1,
    "exec_prefix": sys.base_exec_prefix,
    "prefix": sys.base_prefix,
}
