"""The accuracy of each sizing method, scored against measured throughput curves."""
from . import style
from .runs import Run


def draw_figures(runs: list[Run]) -> style.NamedFigures:
    for run in runs:
        methods = run.record.get("methods")
        if not methods:
            continue
        best_method = max(methods, key=lambda method: float(method["right_share"]))
        figure, panels = style.create_row_figure(
            f"A right size comes most often from {best_method['name']}: {best_method['right_share']:.0%}",
            "Means over the workloads, each scored against its measured curve.",
            [method["name"] for method in methods],
            panel_count=4,
        )
        colours = [style.BLUE if method["name"] == "pooltune" else style.LIGHT_GREY for method in methods]
        columns = (
            ("right_share", "right size", "{:.0%}"),
            ("throughput_lost", "throughput lost", "{:.1%}"),
            ("excess_threads", "excess threads", "{:.1f}"),
            ("seconds", "time taken", "{:.1f} s"),
        )
        for axes, (key, label, template) in zip(panels, columns):
            style.draw_bars(axes, [method[key] for method in methods], label, template.format, colours)
        yield "accuracy", figure
