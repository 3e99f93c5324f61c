"""The colours, layouts, axes and number formats that all plots share."""
import math
import textwrap
import warnings
from typing import Any, Callable, Iterable, Iterator

import matplotlib
from matplotlib import ticker, transforms
from matplotlib.figure import Figure

NamedFigures = Iterator[tuple[str, Figure]]

# Okabe and Ito's palette, which colour-blind readers can distinguish. Series also differ in marker and line style.
COLOURS = ["#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000"]
BLUE, RED, GREEN, PURPLE, ORANGE, SKY_BLUE, BLACK = COLOURS
GREY = "#777777"
LIGHT_GREY = "#BBBBBB"
MARKERS = "os^DvPX*"
LINE_STYLES = ["-", "--", ":", "-."]
MAX_SERIES_COUNT = len(COLOURS) * len(MARKERS)  # the number of distinct colour and marker pairs
MAX_ROW_COUNT = 60

matplotlib.rcParams.update({
    "text.parse_math": False,  # a $ in a name is literal
    "svg.fonttype": "none",
    "svg.hashsalt": "pooltune",
    "font.size": 10,
    "savefig.dpi": 110,
    "axes.grid": True,
    "axes.axisbelow": True,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "grid.color": "#E4E4E4",
    "legend.frameon": False,
})
warnings.filterwarnings("ignore", "Glyph .* missing")


def get_series_style(index: int) -> dict[str, Any]:
    return {"color": COLOURS[index % len(COLOURS)], "marker": MARKERS[index % len(MARKERS)], "markersize": 4.5,
            "linestyle": LINE_STYLES[index // len(COLOURS) % len(LINE_STYLES)], "linewidth": 1.4}


def format_count(count: int, noun: str = "thread") -> str:
    return f"{count} {noun}{'' if count == 1 else 's'}"


def truncate_text(text: str, max_length: int = 44) -> str:
    """Returns one printable line. Elides the middle, since names differ in suffix as often as in prefix."""
    text = "".join(character if character.isprintable() else " " for character in text)
    return text if len(text) <= max_length else text[:max_length // 2] + "…" + text[-(max_length // 2 - 1):]


def create_titled_figure(title: str, subtitle: str, height: float) -> Figure:
    """Reserves a top margin for `title` and `subtitle`, so that no label overlaps them. `height` is in inches."""
    figure = Figure(figsize=(9.5, height), layout="constrained")
    wrapped_title = textwrap.fill(truncate_text(title, 170), 88)
    subtitle_offset = 0.12 + 0.21 * len(wrapped_title.splitlines())
    transform = transforms.blended_transform_factory(figure.dpi_scale_trans, figure.transFigure)
    for text, offset, font in ((wrapped_title, 0.1, {"fontweight": "bold", "fontsize": 11.5}),
                               (truncate_text(subtitle, 120), subtitle_offset, {"fontsize": 9.5, "color": "#555555"})):
        figure.text(0.1, 1, text, va="top", transform=transforms.offset_copy(transform, figure, y=-offset), **font)
    figure.title_inches = subtitle_offset + 0.25
    figure.get_layout_engine().set(rect=(0, 0, 1, 1 - figure.title_inches / height))
    return figure


def create_stacked_figure(title: str, subtitle: str, panel_count: int = 1, height: float = 4.6) -> tuple[Figure, Any]:
    """Returns a figure and its panels, which are stacked vertically and share the x axis."""
    figure = create_titled_figure(title, subtitle, height)
    return figure, figure.subplots(panel_count, sharex=True, squeeze=False)[:, 0]


def create_row_figure(title: str, subtitle: str, row_labels: list[str], panel_count: int = 1) -> tuple[Figure, Any]:
    """Returns a figure and its panels, which are side by side and share a y axis with one row per label."""
    figure = create_titled_figure(title, subtitle, max(2.8, 1.6 + 0.26 * len(row_labels)))
    panels = figure.subplots(1, panel_count, sharey=True, squeeze=False)[0]
    panels[0].set_yticks(range(len(row_labels)), [truncate_text(label, 52) for label in row_labels], fontsize=9)
    panels[0].set_ylim(len(row_labels) - 0.5, -0.5)
    for axes in panels:
        axes.grid(False, axis="y")
    return figure, panels


def draw_bars(axes: Any, values: list[float], label: str, format_value: Callable[[float], str], colour: Any = BLUE,
              logarithmic: bool = False) -> None:
    """Labels each bar with its value, so the x axis has no ticks."""
    bars = axes.barh(range(len(values)), values, height=0.65, color=colour, log=logarithmic)
    axes.bar_label(bars, [format_value(value) if value else "" for value in values], padding=3, fontsize=8.5)
    max_value = max(values) or 1
    lower_limit = min((value for value in values if value), default=1) / 3 if logarithmic else 0
    axes.set_xlim(lower_limit, lower_limit * (max_value / lower_limit) ** 1.5 if logarithmic else max_value * 1.4)
    axes.set_xticks([])
    axes.set_xticks([], minor=True)
    axes.set_xlabel(label)


def add_legend(figure: Figure, axes: Any) -> None:
    """Adds the legend of `axes` to the right of the panels, and enlarges `figure` to fit it."""
    handles, labels = axes.get_legend_handles_labels()
    if not labels:
        return
    figure.set_figheight(max(figure.get_figheight(), 1.6 + 0.2 * len(labels)))
    legend = axes.legend(handles, [truncate_text(label) for label in labels], loc="upper left",
                         bbox_to_anchor=(1.01, 1), fontsize=9)
    legend.set_in_layout(False)
    width = legend.get_window_extent(figure._get_renderer()).width / figure.dpi + 0.2
    figure.set_figwidth(max(figure.get_figwidth(), 7.2 + width))
    figure.get_layout_engine().set(rect=(0, 0, 1 - width / figure.get_figwidth(),
                                         1 - figure.title_inches / figure.get_figheight()))


def format_number(value: float) -> str:
    return f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}"


def format_compact_number(value: float) -> str:
    for suffix, scale in (("M", 1e6), ("k", 1e3)):
        if abs(value) >= max(scale, 1e4):
            return f"{value / scale:.4g}{suffix}"
    return format_number(value)


def format_duration(seconds: float) -> str:
    for unit, scale in (("s", 1.0), ("ms", 1e-3), ("µs", 1e-6)):
        if abs(seconds) >= scale * 0.9995:
            return f"{format_number(seconds / scale)} {unit}"
    return f"{format_number(seconds * 1e9)} ns" if seconds else "0"


def set_tick_formatter(axis: Any, format_value: Callable[[float], str]) -> None:
    axis.set_major_formatter(ticker.FuncFormatter(lambda value, _: format_value(value)))
    axis.set_minor_locator(ticker.NullLocator())


def configure_size_axis(axes: Any, sizes: Iterable[float], label: str = "threads") -> None:
    low, high = min(values := list(sizes)), max(values)
    if high > 16 * low:
        axes.set_xscale("log", base=2)
        axes.xaxis.set_major_locator(ticker.LogLocator(base=2, numticks=12))
    else:
        axes.xaxis.set_major_locator(ticker.MaxNLocator(integer=True, min_n_ticks=1))
    set_tick_formatter(axes.xaxis, format_number)
    axes.set_xlabel(label)


def configure_time_axis(axes: Any, label: str) -> None:
    """Uses a logarithmic y axis if the data spans more than a factor of 8. Call it after plotting the data."""
    low, high = axes.dataLim.intervaly
    if low > 0 and high > 8 * low:
        axes.set_yscale("log")
        axes.yaxis.set_major_locator(ticker.LogLocator(subs=(1, 2, 5) if math.log10(high / low) < 2 else (1,)))
    else:
        axes.set_ylim(0, high * 1.1 or 1)
    set_tick_formatter(axes.yaxis, format_duration)
    axes.set_ylabel(label)
