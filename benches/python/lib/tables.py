"""Figures as Markdown."""
import re
from collections.abc import Callable, Iterable, Sequence
from statistics import geometric_mean

Cells = Sequence[float | None]


def quotient(dividend: float | None, divisor: float | None) -> float | None:
    return dividend / divisor if dividend and divisor else None


def ratios(figures: Cells) -> list[float | None]:
    """Each peer's figure over the subject's."""
    return [quotient(figure, figures[0]) for figure in figures[1:]]


def by_column(summary: Callable[[list[float]], float], rows: Iterable[Cells]) -> list[float | None]:
    columns = [[cell for cell in column if cell] for column in zip(*rows)]
    return [summary(column) if column else None for column in columns]


def numbers(cells: Cells) -> list[str]:
    return [f"{cell:.{2 if cell >= 0.1 else 3}f}" if cell else "–" for cell in cells]


def duration(seconds: float | None) -> str:
    if not seconds:
        return "–"
    unit, size = next((each for each in [("s", 1), ("ms", 1e-3), ("µs", 1e-6)] if seconds >= each[1]), ("ns", 1e-9))
    return f"{seconds / size:.{1 if seconds < 100 * size else 0}f} {unit}"


def code(text: str) -> str:
    return "`" + text.replace("|", r"\|") + "`"


def summary_rows(rows: Sequence[Cells], skipped_columns: int) -> list[list[str]]:
    summaries = {"**Worst**": by_column(min, rows), "**Geometric mean**": by_column(geometric_mean, rows)}
    return [[label, *[""] * skipped_columns, *numbers(cells)] for label, cells in summaries.items()]


def table(headings: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    """The columns are padded, so that it reads in a terminal too."""
    lines = [headings, *([*row, *[""] * (len(headings) - len(row))] for row in rows)]
    first, *others = (max(4, *map(len, column)) for column in zip(*lines))
    lines.insert(1, ["-" * first, *("-" * (width - 1) + ":" for width in others)])
    padded = ([line[0].ljust(first), *map(str.rjust, line[1:], others)] for line in lines)
    return "\n".join(f"| {' | '.join(line)} |" for line in padded)


def replace_table(page: str, name: str, markdown: str) -> str:
    """Puts `markdown`, without its padding, in place of the table that follows `<!-- name -->`."""
    marker, markdown = f"<!-- {name} -->\n", re.sub(r"(?<= ) +|(?<=---)-+", "", markdown)
    return re.sub(re.escape(marker) + r"(?:\n?\|.*\n)*", lambda _: f"{marker}\n{markdown}\n", page)
