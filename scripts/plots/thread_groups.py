"""The mean number of threads in each state, for each thread group of an observed process."""
from . import style
from .runs import Run

# Record key, label, colour and hatch.
STATE_STYLES = [
    ("cpus_used", "on a CPU", style.BLUE, ""),
    ("run_queue_threads", "waiting for a CPU", style.RED, "//"),
    ("blocked_threads", "blocked in a task", style.SKY_BLUE, ""),
    ("uncertain_threads", "blocked or idle", style.ORANGE, ".."),
    ("idle_threads", "idle", style.LIGHT_GREY, ""),
]


def draw_figures(runs: list[Run]) -> style.NamedFigures:
    for run in runs:
        groups = run.record.get("thread_groups", [])[:style.MAX_ROW_COUNT]
        if not groups:
            continue
        busiest_group, size_range = groups[0], groups[0]["needed_size"]
        verdict = f"its load needs {size_range['low']} to {size_range['high']}" if size_range else "was idle"
        figure, (axes,) = style.create_row_figure(
            f"{busiest_group['name']} has {style.format_count(busiest_group['threads'])}, and {verdict}",
            "Observed; not verified by a trial.", [group["name"] for group in groups])
        offsets = [0.0] * len(groups)
        for key, label, colour, hatch in STATE_STYLES:
            widths = [group[key] for group in groups]
            axes.barh(range(len(groups)), widths, left=offsets, height=0.6, label=label, color=colour, hatch=hatch,
                      edgecolor="white", linewidth=0)
            offsets = [offset + width for offset, width in zip(offsets, widths)]
        axes.set_xlabel("threads, on average")
        style.add_legend(figure, axes)
        yield "thread groups", figure
