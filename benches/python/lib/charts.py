"""Figures as SVG. Each row has a speed for each interpreter, and is drawn relative to the first peer's."""
import math
from collections.abc import Mapping, Sequence
from html import escape

Rows = Mapping[str, Sequence[float | None]]

# The background is the page's, so each of these stands out from both white and near-black.
INK = "#768390"
COLOURS = ["#e8590c", "#3b82f6", "#14a38b", "#a868e0", "#b8930a", "#e0529c"]
WIDTH, LEFT, RIGHT, TOP = 760, 170, 710, 72


def text(x: float, y: float, words: str, style: str = "") -> str:
    return f'<text x="{x:.1f}" y="{y:.1f}" {style}>{escape(words)}</text>'


def line(x1: float, y1: float, x2: float, y2: float, opacity: float) -> str:
    return f'<path d="M{x1:.1f} {y1:.1f}L{x2:.1f} {y2:.1f}" stroke="{INK}" stroke-opacity="{opacity}"/>'


def colour(index: int) -> str:
    return f'fill="{COLOURS[index % len(COLOURS)]}"'


def frame(title: str, names: Sequence[str], rows: Rows, pitch: int, ticks: dict[float, float], marks: list[str]) -> str:
    """Puts a title, a legend, the names of the rows and an axis around `marks`. `ticks` has the x of each value."""
    bottom = TOP + pitch * len(rows)
    parts = [text(12, 22, title, 'font-size="16" font-weight="600"')]
    for index, name in enumerate(names):
        x = LEFT + index * min(135, (WIDTH - LEFT) // len(names))
        parts += [f'<circle cx="{x + 5}" cy="48" r="5" {colour(index)}/>', text(x + 16, 52, name)]
    for value, at in ticks.items():
        parts += [line(at, TOP - 4, at, bottom, 0.9 if value == 1 else 0.25),
                  text(at, bottom + 17, f"{value:g}×", 'text-anchor="middle"')]
    for row, name in enumerate(rows):
        parts.append(text(LEFT - 12, TOP + pitch * (row + 0.5) + 4, name, 'text-anchor="end"'))
    caption = f"Speed relative to {names[min(1, len(names) - 1)]}; further right is faster"
    parts.append(text((LEFT + RIGHT) / 2, bottom + 38, caption, 'text-anchor="middle"'))
    opening = (f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {bottom + 50}" width="{WIDTH}" role="img" '
               f'font-family="system-ui, Helvetica, Arial, sans-serif" font-size="13" fill="{INK}">')
    return "\n".join([opening, f"<title>{escape(title)}</title>", *parts, *marks, "</svg>\n"])


def bars(title: str, names: Sequence[str], rows: Rows) -> str:
    """A labelled bar for each figure, from zero."""
    most = max(value for row in rows.values() for value in row if value)
    scale, pitch, marks = (RIGHT - LEFT) / most, 12 * len(names) + 12, []
    for row, values in enumerate(rows.values()):
        for index, value in enumerate(values):
            y = TOP + pitch * row + 6 + 12 * index
            if value:
                marks += [f'<rect x="{LEFT}" y="{y}" width="{value * scale:.1f}" height="10" rx="2" {colour(index)}/>',
                          text(LEFT + value * scale + 5, y + 9, f"{value:.1f}", 'font-size="11"')]
    ticks: dict[float, float] = {tick: LEFT + tick * scale for tick in range(0, int(most) + 1, math.ceil(most / 10))}
    return frame(title, names, rows, pitch, ticks, marks)


def dots(title: str, names: Sequence[str], rows: Rows) -> str:
    """A dot for each figure, on a logarithmic axis."""
    powers = [math.log2(value) for row in rows.values() for value in row if value]
    low, high, pitch, marks = math.floor(min(powers)), math.floor(max(powers)) + 1, 20, []

    def place(value: float) -> float:
        return LEFT + (math.log2(value) - low) / (high - low) * (RIGHT - LEFT)

    for row, values in enumerate(rows.values()):
        y = TOP + pitch * (row + 0.5)
        marks.append(line(LEFT, y, RIGHT, y, 0.15))
        marks += [f'<circle cx="{place(value):.1f}" cy="{y}" r="{4 if index else 5.5}" {colour(index)}/>'
                  for index, value in reversed(list(enumerate(values))) if value]
    return frame(title, names, rows, pitch, {2.0**power: place(2.0**power) for power in range(low, high + 1)}, marks)
