"""A chart's figures as a Vega-Lite specification, which the browser draws."""

import math
import textwrap
from collections.abc import Sequence
from itertools import cycle
from typing import Any, TypeAlias

from facecore.evaluation.results import Figure

Spec: TypeAlias = dict[str, Any]

# Mid tones, which stand out on white and on black.
COLOURS = ("#0d9488", "#ea8a0b", "#8b5cf6", "#e11d63", "#3b82f6", "#84a90f", "#b4693c", "#d946ef")
GREYS = ("#78716c", "#b5afa9")
INK, RULES = "currentColor", "#88888833"  # the page's own text colour, so that a chart follows its theme
LINES_PX, ROW_PX = 280, 17
HEADING_CHARACTERS = 42  # what a phone has room for on one line
MOST_TICKS = 9  # up to this many measured places along a line are its ticks
LOG_TICKS = [step * 10.0**power for power in range(-3, 7) for step in (1, 3)]
STYLE = {
    "font": "system-ui, sans-serif",
    "view": {"stroke": None},
    "text": {"color": INK, "fontSize": 12},
    "axis": {"labelColor": INK, "titleColor": INK, "gridColor": RULES, "domain": False, "ticks": False}
    | {"labelFontSize": 12, "titleFontSize": 12, "titleFontWeight": 400, "labelPadding": 6, "tickCount": 6},
    "legend": {"labelColor": INK, "labelFontSize": 12, "title": None, "orient": "bottom"}
    | {"columns": {"expr": "containerSize()[0] < 360 ? 1 : 2"}}
    | {"labelLimit": 165, "layout": {"bottom": {"direction": "vertical", "margin": 4}}},
}


def chart(figures: Sequence[Figure], *, log: bool = False) -> Spec:
    """Draw lines if every `x` is a number, and rows if not. A value that the axis cannot show is left out."""
    drawn = [figure for figure in figures if math.isfinite(figure.value) and (figure.value > 0 or not log)]
    scale = {"type": "log", "nice": False, "padding": 14} if log else {"zero": not has_lines(figures)}
    axis = {"format": ",~r", "labelOverlap": True, "labelSeparation": 4} | ({"values": LOG_TICKS} if log else {})
    value = {"field": "value", "type": "quantitative", "title": figures[0].unit, "scale": scale, "axis": axis}
    return {
        **(_lines(drawn, value, figures[0].x_unit) if has_lines(figures) else _rows(drawn, value, log)),
        "width": "container",
        "autosize": {"type": "fit-x", "contains": "padding"},
        "background": None,
        "config": STYLE,
        "usermeta": {"embedOptions": {"renderer": "svg", "actions": False}},
    }


def has_lines(figures: Sequence[Figure]) -> bool:
    return all(isinstance(figure.x, float) for figure in figures)


def _lines(figures: Sequence[Figure], value: Spec, x_title: str) -> Spec:
    places = sorted({figure.x for figure in figures if isinstance(figure.x, float)})
    ticks = {"values": places, "tickCount": MOST_TICKS, "format": ",.3~r"}
    axis = value["axis"] | (ticks if len(places) <= MOST_TICKS else {})
    shared = {"x": {**value, "field": "x", "title": x_title, "axis": axis}, "y": value, "color": _colours(figures)}
    variants = {"field": "variant", "sort": None, "legend": {"symbolStrokeColor": INK}}
    dashes = {"strokeDash": variants} if any(figure.variant for figure in figures) else {}
    return {
        "height": LINES_PX,
        "data": {"values": [_datum(figure) for figure in figures]},
        "encoding": shared,
        "layer": [
            {"mark": {"type": "line", "strokeWidth": 2}, "encoding": dashes},
            {"mark": {"type": "circle", "size": 45, "opacity": 1}, "encoding": {"tooltip": {"field": "tip"}}},
            _layer("tag", {"type": "text", "dx": 8, "dy": -8, "fontSize": 10}, text="tag"),
        ],
    }


def _rows(figures: Sequence[Figure], value: Spec, log: bool) -> Spec:
    """Each `x` is a heading over its own rows, since a phone has no room for labels beside them."""
    rows: list[Spec] = []
    for heading in dict.fromkeys(figure.x for figure in figures):
        rows += [{}] * bool(rows) + [{"heading": line} for line in textwrap.wrap(str(heading), HEADING_CHARACTERS)]
        rows += [_datum(figure) for figure in figures if figure.x == heading]
    # A bar's length means nothing on an axis without a zero.
    mark = {"type": "circle", "size": 110, "opacity": 1} if log else {"type": "bar", "cornerRadiusEnd": 3}
    return {
        "height": ROW_PX * len(rows),
        "data": {"values": [{**row, "row": index} for index, row in enumerate(rows)]},
        "encoding": {"y": {"field": "row", "type": "ordinal", "axis": None, "scale": {"domain": [*range(len(rows))]}}},
        "layer": [
            _layer("heading", {"type": "text", "align": "left", "fontWeight": 600}, x={"value": 0}, text="heading"),
            _layer("value", mark, x=value, color=_colours(figures), tooltip="tip"),
            _layer("value", {"type": "text", "align": "left", "dx": 9}, x=value, text="label"),
        ],
    }


def _layer(needs: str, mark: Spec, **channels: Spec | str) -> Spec:
    return {
        "transform": [{"filter": f"isValid(datum.{needs})"}],
        "mark": mark,
        "encoding": {name: {"field": field} if isinstance(field, str) else field for name, field in channels.items()},
    }


def _colours(figures: Sequence[Figure]) -> Spec:
    colours, greys = cycle(COLOURS), cycle(GREYS)
    series = {figure.series: figure.baseline for figure in figures}
    tones = [next(greys if baseline else colours) for baseline in series.values()]
    colour = {"field": "series", "type": "nominal", "scale": {"domain": list(series), "range": tones}}
    return colour if len(series) > 1 else {**colour, "legend": None}


def _datum(figure: Figure) -> Spec:
    title = figure.name or ", ".join(filter(None, (figure.series, figure.variant)))
    return {
        "x": figure.x,
        "value": figure.value,
        "label": number(figure.value),
        "series": figure.series,
        "variant": figure.variant,
        "tag": figure.tag or None,
        "tip": f"{title}: {number(figure.value)}" + f"; n = {figure.count}" * bool(figure.count),
    }


def number(value: float) -> str:
    return f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}"
