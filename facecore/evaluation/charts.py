"""A chart's figures as a Vega-Lite specification, which the browser draws."""

import math
from collections.abc import Sequence
from itertools import cycle
from typing import Any, TypeAlias

from facecore.evaluation.results import Figure

Spec: TypeAlias = dict[str, Any]

# Mid tones, which stand out on white and on black.
COLOURS = ("#0d9488", "#ea8a0b", "#8b5cf6", "#e11d63", "#3b82f6", "#84a90f", "#b4693c", "#d946ef")
GREYS = ("#78716c", "#b5afa9")
INK, RULES = "currentColor", "#88888833"  # the page's own text colour, so that a chart follows its theme
LINES_PX, ROW_PX = 260, 17
STYLE = {
    "font": "system-ui, sans-serif",
    "view": {"stroke": None},
    "text": {"color": INK, "fontSize": 12},
    "axis": {"labelColor": INK, "titleColor": INK, "gridColor": RULES, "domain": False, "ticks": False}
    | {"labelFontSize": 12, "titleFontSize": 12, "titleFontWeight": 400, "labelPadding": 6, "tickCount": 6},
    "legend": {"labelColor": INK, "labelFontSize": 12, "title": None, "orient": "bottom", "columns": 2}
    | {"labelLimit": 165, "layout": {"bottom": {"direction": "vertical", "margin": 4}}},
}


def chart(figures: Sequence[Figure], *, log: bool = False) -> Spec:
    """Draw lines if every `x` is a number, and rows if not. A value that the axis cannot show is left out."""
    drawn = [figure for figure in figures if math.isfinite(figure.value) and (figure.value > 0 or not log)]
    draw = _lines if all(isinstance(figure.x, float) for figure in figures) else _rows
    scale = {"type": "log", "nice": False, "padding": 14} if log else {}
    return {
        **draw(drawn, {"field": "value", "type": "quantitative", "title": figures[0].unit, "scale": scale}),
        "width": "container",
        "autosize": {"type": "fit-x", "contains": "padding"},
        "background": None,
        "config": STYLE,
        "usermeta": {"embedOptions": {"renderer": "svg", "actions": False}},
    }


def _lines(figures: Sequence[Figure], value: Spec) -> Spec:
    value = {**value, "scale": {"zero": False, **value["scale"]}, "axis": {"format": ",~r"}}
    x_title = figures[0].x_unit if figures else ""
    shared = {"x": {**value, "field": "x", "title": x_title}, "y": value, "color": _colours(figures)}
    variants = {"field": "variant", "sort": None, "legend": {"symbolStrokeColor": INK}}
    dashes = {"strokeDash": variants} if any(figure.variant for figure in figures) else {}
    return {
        "height": LINES_PX,
        "data": {"values": [_datum(figure) for figure in figures]},
        "encoding": shared,
        "layer": [
            {"mark": {"type": "line", "strokeWidth": 2}, "encoding": dashes},
            {"mark": {"type": "circle", "size": 45, "opacity": 1}, "encoding": {"tooltip": {"field": "tip"}}},
        ],
    }


def _rows(figures: Sequence[Figure], value: Spec) -> Spec:
    """Each `x` is a heading over its own rows, since a phone has no room for labels beside them."""
    rows: list[Spec] = []
    for heading in dict.fromkeys(figure.x for figure in figures):
        rows += [{}] * bool(rows) + [{"heading": heading}] + [_datum(f) for f in figures if f.x == heading]
    value = {**value, "axis": {"format": ",~r"}}
    # A bar's length means nothing on an axis without a zero.
    mark = {"type": "circle", "size": 110, "opacity": 1} if value["scale"] else {"type": "bar", "cornerRadiusEnd": 3}
    goals = _layer("goal", {"type": "tick", "color": INK, "thickness": 2}, x={**value, "field": "goal"}, tooltip="tip")
    return {
        "height": ROW_PX * len(rows),
        "data": {"values": [{**row, "row": index} for index, row in enumerate(rows)]},
        "encoding": {"y": {"field": "row", "type": "ordinal", "axis": None, "scale": {"domain": [*range(len(rows))]}}},
        "layer": [
            _layer("heading", {"type": "text", "align": "left", "fontWeight": 600}, x={"value": 0}, text="heading"),
            _layer("value", mark, x=value, color=_colours(figures), tooltip="tip"),
            *[goals] * any(figure.goal for figure in figures),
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
    return {"field": "series", "type": "nominal", "scale": {"domain": list(series), "range": tones}}


def _datum(figure: Figure) -> Spec:
    title = figure.name or ", ".join(filter(None, (figure.series, figure.variant)))
    facts = [
        f"{title}: {number(figure.value)}",
        figure.count and f"n = {figure.count}",
        figure.goal and "goal " + figure.goal,
    ]
    return {
        "x": figure.x,
        "value": figure.value,
        "label": number(figure.value),
        "series": figure.series,
        "variant": figure.variant,
        "goal": figure.most if figure.least is None else figure.least,
        "tip": "; ".join(map(str, filter(None, facts))),
    }


def number(value: float) -> str:
    return f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}"
