"""Plots of a record. Every plotted value is read from the record: nothing is estimated here."""
import re
from pathlib import Path
from typing import Iterator

from . import breakdown, comparisons, configurations, fits, latency, methods, sizes, thread_groups, timings
from .image_files import IMAGE_FORMATS, check_replaceable, encode_figure, write_atomically
from .runs import Run

PLOT_MODULES = [sizes, configurations, latency, breakdown, fits, comparisons, thread_groups, timings, methods]


def render_images(runs: list[Run]) -> dict[str, bytes]:
    """Maps file name to content, for each plot that applies to `runs`, in each image format."""
    stems: set[str] = set()
    images = {}
    for module in PLOT_MODULES:
        for name, figure in module.draw_figures(runs):
            stem = re.sub(r"[^a-z0-9]+", "-", name.lower())[:80].strip("-")
            while stem in stems:
                stem += "-again"
            stems.add(stem)
            for image_format in IMAGE_FORMATS:
                images[f"{stem}.{image_format.extension}"] = encode_figure(figure, image_format)
                figure.set_layout_engine("none")  # later formats reuse the layout of the first
    return images


def save_plots(runs: list[Run], output_directory: Path) -> Iterator[Path]:
    """Writes the plots of `runs` and yields their paths. Writes nothing unless every path is replaceable."""
    images = {output_directory / name: content for name, content in render_images(runs).items()}
    if not images:
        raise ValueError("there is nothing to plot: the record has no measurements")
    for path in images:
        check_replaceable(path)
    output_directory.mkdir(parents=True, exist_ok=True)
    for path, content in images.items():
        write_atomically(path, content)
        yield path
