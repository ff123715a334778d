"""The interface to the garbage collector.

The collector traces, and paces itself by the bytes allocated. The thresholds and
the debugging flags can be set and read back, but have no effect.
"""

from _gc import all_objects as _all_objects
from _gc import counts as _counts
from _gc import disable, enable, get_referents, is_finalized, is_tracked, isenabled  # noqa: F401
from _gc import request_collection as _request_collection

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

DEBUG_STATS = 1
DEBUG_COLLECTABLE = 2
DEBUG_UNCOLLECTABLE = 4
DEBUG_SAVEALL = 32
DEBUG_LEAK = DEBUG_COLLECTABLE | DEBUG_UNCOLLECTABLE | DEBUG_SAVEALL

garbage: list[object] = []
callbacks: list[Callable[[str, dict[str, int]], object]] = []

_GENERATIONS = range(3)
_thresholds = (2000, 10, 10)
_debug_flags = 0
_frozen: list[object] = []


def _announce(phase: str, generation: int, collected: int) -> None:
    for callback in callbacks:
        callback(phase, {"generation": generation, "collected": collected, "uncollectable": 0})


def collect(generation: int = 2) -> int:
    """Collect the whole heap, and return how many finalizers and callbacks that ran."""
    if generation not in _GENERATIONS:
        raise ValueError("invalid generation")
    _announce("start", generation, 0)
    before: int = _counts()[2]
    _request_collection()
    collected: int = _counts()[2] - before
    _announce("stop", generation, collected)
    return collected


def get_objects(generation: int | None = None) -> list[object]:
    """Return the live objects that can refer to others. All count as the oldest generation."""
    if generation is not None and generation not in _GENERATIONS:
        raise ValueError("invalid generation")
    return _all_objects() if generation in (None, _GENERATIONS[-1]) else []


def get_referrers(*objs: object) -> list[object]:
    """Return the objects that refer directly to any of the arguments."""
    wanted = set(map(id, objs))
    return [
        holder
        for holder in _all_objects()
        if holder is not objs and not wanted.isdisjoint(map(id, get_referents(holder)))
    ]


def get_stats() -> list[dict[str, int]]:
    """Return statistics for each generation: minor collections first, full ones last."""
    minor, full, collected = _counts()
    rows = [(minor, 0), (0, 0), (full, collected)]
    return [{"collections": runs, "collected": found, "uncollectable": 0} for runs, found in rows]


def get_count() -> tuple[int, int, int]:
    """Return zeros, since the collector counts bytes rather than objects."""
    return (0, 0, 0)


def get_threshold() -> tuple[int, ...]:
    """Return what set_threshold() was last given."""
    return _thresholds


def set_threshold(threshold0: int, threshold1: int | None = None, threshold2: int | None = None, /) -> None:
    """Record the thresholds."""
    global _thresholds
    _thresholds = (
        threshold0,
        _thresholds[1] if threshold1 is None else threshold1,
        _thresholds[2] if threshold2 is None else threshold2,
    )


def get_debug() -> int:
    """Return what set_debug() was last given."""
    return _debug_flags


def set_debug(flags: int, /) -> None:
    """Record the debugging flags."""
    global _debug_flags
    _debug_flags = flags


def freeze() -> None:
    """Keep every object that is now alive until unfreeze()."""
    _frozen[:] = _all_objects()


def unfreeze() -> None:
    """Let the frozen objects be collected again."""
    _frozen.clear()


def get_freeze_count() -> int:
    """Return the number of frozen objects."""
    return len(_frozen)
