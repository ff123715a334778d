"""The seldom used operations of _decimal, which the library's pure module carries out."""

import _decimal
import _pydecimal

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def _pure_context(context: Any) -> Any:
    return _pydecimal.Context(
        context.prec, context.rounding, context.Emin, context.Emax, context.capitals, context.clamp, [], []
    )


def _pure(number: Any) -> Any:
    parts: Any = _decimal.Decimal.as_tuple(number)
    return _pydecimal.Decimal(parts)


def calculate(name: str, context: Any, signals: list[type], *operands: Any) -> Any:
    """Run a method of Context with no traps, and add what it signals to the list."""
    pure = _pure_context(context)
    result = getattr(pure, name)(*map(_pure, operands))
    signals += [getattr(_decimal, signal.__name__) for signal, is_set in pure.flags.items() if is_set]
    return result if isinstance(result, str) else _decimal.Decimal(pure.to_sci_string(result))


def format(number: Any, spec: str, locale: dict[str, Any] | None) -> Any:
    if locale is not None:
        locale = {**locale, "grouping": [*map(ord, locale["grouping"])]}
    has_capitals = spec.endswith("N")
    if has_capitals:
        import warnings

        warnings.warn("Format specifier 'N' is deprecated", DeprecationWarning, stacklevel=2)
    try:
        text = _pure(number).__format__(
            spec[:-1] + "n" if has_capitals else spec, _pure_context(_decimal.getcontext()), locale
        )
    except ValueError:
        raise ValueError("invalid format string") from None
    return text.upper() if has_capitals else text
