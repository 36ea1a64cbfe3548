"""A Bokeh figure that is built once, and whose marks read their columns from each frame."""

from typing import Any, NamedTuple

from bokeh.embed import json_item
from bokeh.models import BasicTicker, ColumnDataSource, Range1d
from bokeh.plotting import figure

from widgets import style


class Axis(NamedTuple):
    label: str | None
    low: float
    high: float
    log: bool = False
    ticks: int = 6  # roughly, along an x axis


class Plot:
    """Each mark names the series that it draws. `description` stands in for the image."""

    def __init__(self, name: str, description: str, x: Axis, y: Axis) -> None:
        self.name, self.description = name, description
        self.figure: Any = figure(tools="", x_axis_type="log" if x.log else "linear")
        self.figure.x_range = Range1d(start=x.low, end=x.high)
        self.figure.y_range = Range1d(start=y.low, end=y.high, name=f"range:{name}")
        self.figure.xaxis.axis_label, self.figure.yaxis.axis_label = x.label, y.label
        self.figure.xaxis.ticker = BasicTicker(desired_num_ticks=x.ticks)
        self.figure.yaxis.ticker = BasicTicker(desired_num_ticks=4)
        style.apply(self.figure)
        self.figure.min_border_left = 62  # the same for all, so stacked plots share their x axis
        self._sources: dict[str, ColumnDataSource] = {}

    def _source(self, series: str, *columns: str) -> ColumnDataSource:
        empty: dict[str, Any] = {column: [] for column in columns}
        return self._sources.setdefault(series, ColumnDataSource(empty, name=series))

    def line(self, series: str, colour: str, *, ghost: bool = True, **look: Any) -> None:
        """Columns x and y; NaN lifts the pen. With `ghost`, pinning leaves a faint copy."""
        look = {"line_width": 3, "line_color": colour, "line_join": "round"} | look
        if ghost:
            faint = look | {"line_alpha": 0.45, "line_dash": "dotted"}
            self.figure.line("x", "y", source=self._source(f"pinned:{series}", "x", "y"), **faint)
        self.figure.line("x", "y", source=self._source(series, "x", "y"), **look)

    def dots(self, series: str, colour: str, *, ghost: bool = False, **look: Any) -> None:
        look = {"size": 10, "fill_color": colour, "line_color": style.SURFACE} | look
        if ghost:
            faint = look | {"fill_alpha": 0, "line_color": style.MUTED, "line_alpha": 0.55}
            self.figure.scatter(
                "x", "y", source=self._source(f"pinned:{series}", "x", "y"), **faint
            )
        self.figure.scatter("x", "y", source=self._source(series, "x", "y"), **look)

    def bars(self, series: str, colour: str, width: float) -> None:
        """Columns x (centres) and y (heights)."""
        source = self._source(series, "x", "y")
        self.figure.vbar("x", width, "y", source=source, color=colour, alpha=0.35, line_color=None)

    def band(self, series: str) -> None:
        """A shaded rectangle, from its corners' x and y."""
        source = self._source(series, "x", "y")
        self.figure.patch("x", "y", source=source, color=style.MUTED, alpha=0.12, line_color=None)

    def text(self, series: str, colour: str, align: str = "left", baseline: str = "bottom") -> None:
        """Columns x, y and text."""
        self.figure.text(
            "x",
            "y",
            "text",
            source=self._source(series, "x", "y", "text"),
            text_color=colour,
            text_font={"value": style.FONT},
            text_font_size=style.TEXT_SIZE,
            text_font_style="bold",
            text_align=align,
            text_baseline=baseline,
            x_offset={"left": 6, "center": 0, "right": -6}[align],
            y_offset={"bottom": -4, "middle": 0, "top": 5}[baseline],
        )

    def serialise(self) -> dict[str, Any]:
        return dict(json_item(self.figure))
