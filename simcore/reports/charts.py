"""Charts as inline SVG. They need no script, and `page` has their styles."""

from base64 import b64encode
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from html import escape
from math import ceil, floor, log10
from typing import Final, Literal, TypeAlias

from simcore.reports.pictures import COLOURS, WAIT_NAMES, Picture, wait_class

Points: TypeAlias = Sequence[tuple[float, float]]

MOST_SERIES: Final = 10
WIDE: Final = 1120
_NARROW: Final = 550
_LEFT, _RIGHT, _TOP, _BOTTOM = 68, 30, 10, 42
_UNITS: Final = ((86400, "d"), (3600, "h"), (60, "min"), (1, "s"))
_SPANS: Final = (1, 10, 60, 600, 3600, 21600, 86400, 604800, 2592000, 31536000)
_FEW_POINTS: Final = 16


def duration(seconds: float) -> str:
    size, unit = next((each for each in _UNITS if seconds >= 1.5 * each[0]), _UNITS[-1])
    return f"{number(seconds / size)} {unit}"


def number(value: float) -> str:
    return f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}"


@dataclass(frozen=True)
class Axis:
    """`kind` says how its values, which are seconds for a time, are written."""

    title: str
    kind: Literal["number", "share", "time"] = "number"
    logarithmic: bool = False


class _Scale:
    def __init__(
        self, axis: Axis, values: Sequence[float], pixels: tuple[int, int], *, rounded: bool = False
    ) -> None:
        self.axis, self._pixels = axis, pixels
        low, high = min(values, default=1), max(values, default=1)
        if axis.logarithmic:
            self.ticks = self._log_ticks(low, max(high, low * 10))
            self._low, self._high = 10.0 ** floor(log10(low)), max(high, low * 10)
            return
        low = low if axis.kind == "time" and not rounded else 0
        high = high if high > low else low + 1
        size, unit = 1, ""
        if axis.kind == "time":
            size, unit = next((each for each in _UNITS if high - low >= 3 * each[0]), _UNITS[-1])
        rough = (high - low) / size / (5 if rounded else abs(pixels[1] - pixels[0]) // 85)
        power = 10.0 ** floor(log10(rough))
        step = next(power * each for each in (1, 2, 5, 10) if power * each >= rough * 0.999) * size
        self._low, self._high = low, ceil(high / step - 0.02) * step if rounded else high
        ticks = [n * step for n in range(ceil(low / step), floor(self._high / step + 1e-9) + 1)]
        self.ticks = [
            (
                tick,
                f"{tick * 100:.4g}%"
                if axis.kind == "share"
                else f"{tick / size:,.9g} {unit}".strip(),
            )
            for tick in ticks
        ]

    def _log_ticks(self, low: float, high: float) -> list[tuple[float, str]]:
        powers = [10.0**n for n in range(floor(log10(low)), floor(log10(high) + 1e-9) + 1)]
        if self.axis.kind != "time":
            return [(power, f"{power:,.9g}") for power in powers]
        return [
            (span, next(f"{span // size} {unit}" for size, unit in _UNITS if span >= size))
            for span in _SPANS
            if powers[0] <= span <= high
        ]

    def __call__(self, value: float) -> float:
        measure: Callable[[float], float] = log10 if self.axis.logarithmic else float
        share = (measure(value) - measure(self._low)) / (measure(self._high) - measure(self._low))
        return round(self._pixels[0] + share * (self._pixels[1] - self._pixels[0]), 2)


def line_chart(
    title: str,
    series: Mapping[str, Points],
    x: Axis,
    y: Axis,
    *,
    wide: bool = False,
    noise: Mapping[str, Sequence[float]] | None = None,
    steps: Sequence[str] = (),
) -> str:
    """Series take their colours in order, and the one called "recorded" is grey.

    `noise` is how far each point's whisker reaches either way. `steps` names x = 1, 2 and so on.
    """
    width, height = WIDE if wide else _NARROW, 270
    every = [point for points in series.values() for point in points]
    across = _Scale(x, [point[0] for point in every], (_LEFT, width - _RIGHT))
    if steps:
        across = _Scale(x, [len(steps) + 1], (_LEFT, width - _RIGHT))
        across.ticks = list(enumerate(steps, 1))
    whiskers = {
        name: [
            (at, max(0.0, value - reach), value + reach)
            for (at, value), reach in zip(series[name], reaches, strict=True)
            if reach
        ]
        for name, reaches in (noise or {}).items()
    }
    tops = [top for each in whiskers.values() for _, _, top in each]
    up = _Scale(y, [point[1] for point in every] + tops, (height - _BOTTOM, _TOP), rounded=True)
    marks = []
    for style, (name, points) in zip(_styles(series), series.items(), strict=True):
        placed = [(across(at), up(value)) for at, value in points]
        path = " ".join(f"{left:g},{top:g}" for left, top in placed)
        dots = placed if len(placed) <= _FEW_POINTS else []
        circles = "".join(f'<circle cx="{left}" cy="{top}" r="3"/>' for left, top in dots)
        circles += "".join(
            f'<path class="whisker" d="M{across(at)} {up(low)}h-4h8h-4V{up(high)}h-4h8"/>'
            for at, low, high in whiskers.get(name, ())
        )
        marks.append(
            f'<g class="series {style}"><title>{escape(name)}</title>'
            f'<polyline points="{path}"/>{circles}</g>'
        )
    drawing = _axes(across, up, width, height) + "".join(marks)
    return _figure(title, drawing, width, height, legend(series))


def bar_chart(title: str, groups: Mapping[str, Mapping[str, float]], x: str, y: Axis) -> str:
    """In each group, a bar for each series."""
    width, height = WIDE, 270
    names = list(dict.fromkeys(name for bars in groups.values() for name in bars))
    values = [value for bars in groups.values() for value in bars.values()]
    up = _Scale(y, values, (height - _BOTTOM, _TOP), rounded=True)
    across = _Scale(Axis(x), [len(groups)], (_LEFT, width - _RIGHT))
    across.ticks = [(place + 0.5, group) for place, group in enumerate(groups)]
    thickness = min(48, 0.8 * (across(1) - across(0)) / max(1, len(names)))
    marks = [_axes(across, up, width, height)]
    for place, (group, bars) in enumerate(groups.items()):
        for index, (style, name) in enumerate(zip(_styles(names), names, strict=True)):
            if (value := bars.get(name)) is not None:
                left = across(place + 0.5) + (index - len(names) / 2) * thickness
                text = duration(value) if y.kind == "time" else number(value)
                marks.append(
                    f'<rect class="bar {style}" x="{left:.1f}" y="{up(value)}" '
                    f'width="{thickness * 0.9:.1f}" height="{height - _BOTTOM - up(value):.1f}">'
                    f"<title>{escape(f'{name}, {group}: {text}')}</title></rect>"
                )
    return _figure(title, "".join(marks), width, height, legend(names))


def schedule_chart(title: str, picture: Picture, nodes: int, zero: int) -> str:
    """Time is counted from `zero`."""
    height = 340
    window = (picture.begin - zero, picture.end - zero)
    across = _Scale(Axis("time since the first submission", "time"), window, (_LEFT, WIDE - _RIGHT))
    down = _Scale(Axis("node"), [nodes], (_TOP, height - _BOTTOM))
    down.ticks = [(tick, text) for tick, text in down.ticks if tick == int(tick)]
    marks = [_axes(across, down, WIDE, height)]
    if picture.png:
        marks.append(
            f'<image x="{_LEFT}" y="{_TOP}" width="{WIDE - _LEFT - _RIGHT}" '
            f'height="{height - _TOP - _BOTTOM}" preserveAspectRatio="none" '
            f'href="data:image/png;base64,{b64encode(picture.png).decode()}"/>'
        )
    for shape in picture.shapes:
        left = across(max(shape.start, picture.begin) - zero)
        length = round(max(0, across(min(shape.end, picture.end) - zero) - left), 2)
        boxes = "".join(
            f"M{left:g} {down(top):g}h{length:g}V{down(top + size):g}h-{length:g}z"
            for top, size in shape.bands
        )
        about = (
            f"job {shape.label} of {shape.user}\nnodes: {shape.nodes:,}\n"
            f"waited {duration(shape.wait)}, ran {duration(shape.end - shape.start)}"
        )
        colour = COLOURS[wait_class(shape.wait)]
        # An outline would hide a thin job.
        roomy = length > 1.5 and max(size for _, size in shape.bands) / nodes * height > 1.5
        marks.append(
            f'<path class="job{" edged" * roomy}" fill="{colour}" d="{boxes}">'
            f"<title>{escape(about)}</title></path>"
        )
    keys = "".join(
        f'<li><i style="background:{colour}"></i>{name}</li>'
        for colour, name in zip(COLOURS, WAIT_NAMES, strict=True)
    )
    return _figure(title, "".join(marks), WIDE, height, f"<ul><li>Waited:</li>{keys}</ul>")


def legend(names: Iterable[str]) -> str:
    names = list(names)
    keys = (
        f'<li><i class="{style}"></i>{escape(name)}</li>'
        for style, name in zip(_styles(names), names, strict=True)
    )
    return f"<ul>{''.join(keys)}</ul>"


def _styles(names: Iterable[str]) -> list[str]:
    return [
        "recorded" if name == "recorded" else f"c{index % MOST_SERIES}"
        for index, name in enumerate(names)
    ]


def _axes(across: _Scale, up: _Scale, width: int, height: int) -> str:
    floor_at, middle = height - _BOTTOM, (_TOP + height - _BOTTOM) // 2
    parts = [
        f'<path class="grid" d="M{_LEFT} {up(tick)}H{width - _RIGHT}"/>'
        f'<text x="{_LEFT - 6}" y="{up(tick) + 4}" class="end">{escape(text)}</text>'
        for tick, text in up.ticks
    ]
    parts += [
        f'<path class="axis" d="M{across(tick)} {floor_at}v4"/>'
        f'<text x="{across(tick)}" y="{floor_at + 17}">{escape(text)}</text>'
        for tick, text in across.ticks
    ]
    parts.append(
        f'<path class="axis" d="M{_LEFT} {floor_at}H{width - _RIGHT}"/>'
        f'<text x="{(_LEFT + width - _RIGHT) // 2}" y="{height - 5}">'
        f"{escape(across.axis.title)}</text>"
        f'<text transform="translate(10 {middle}) rotate(-90)">{escape(up.axis.title)}</text>'
    )
    return "".join(parts)


def _figure(title: str, drawing: str, width: int, height: int, keys: str) -> str:
    return (
        f'<figure class="{"wide" if width == WIDE else "narrow"}">'
        f"<figcaption><b>{escape(title)}</b>{keys}</figcaption>"
        f'<svg viewBox="0 0 {width} {height}" role="img" aria-label="{escape(title)}">'
        f"{drawing}</svg></figure>"
    )
