"""The components of the mean task time at each pool size."""
from . import style
from .runs import Json, Run, group_series, list_workloads

# Label, colour and hatch, in the order of get_time_components.
COMPONENT_STYLES = [
    ("CPU", style.BLUE, ""),
    ("wait", style.SKY_BLUE, ""),
    ("run queue", style.RED, "//"),
    ("pool queue", style.ORANGE, ".."),
]


def get_time_components(trial: Json) -> list[float]:
    return [
        trial["service_seconds"],
        trial["wait_seconds"],
        trial.get("run_queue_seconds") or 0,
        (trial.get("queue_seconds") or {}).get("mean") or 0,
    ]


def draw_figures(runs: list[Run]) -> style.NamedFigures:
    workloads = list_workloads(runs)
    if len(runs) != 1 or len(workloads) != 1:
        return
    workload = workloads[0]
    series_name, all_trials = next(iter(group_series(runs, workload).items()))
    trials = [trial for trial in all_trials if trial.get("service_seconds") and not trial.get("predicted")]
    if len(trials) < 2:
        return
    components = get_time_components(trials[-1])
    largest_label = COMPONENT_STYLES[components.index(max(components))][0]
    largest_fraction = max(components) / sum(components)
    figure, (axes,) = style.create_stacked_figure(
        f"At {style.format_count(trials[-1]['size'])}, {largest_fraction:.0%} of a task's time goes to {largest_label}",
        f"{workload}; {series_name}.",
    )
    bottoms = [0.0] * len(trials)
    for (label, colour, hatch), heights in zip(COMPONENT_STYLES, zip(*map(get_time_components, trials))):
        axes.bar(range(len(trials)), heights, bottom=bottoms, label=label, color=colour, hatch=hatch,
                 edgecolor="white", linewidth=0)
        bottoms = [bottom + height for bottom, height in zip(bottoms, heights)]
    tick_step = len(trials) // 16 + 1
    axes.set_xticks(range(0, len(trials), tick_step), [str(trial["size"]) for trial in trials[::tick_step]])
    axes.set_xlabel("threads")
    axes.set_ylabel("mean time of a task")
    style.set_tick_formatter(axes.yaxis, style.format_duration)
    style.add_legend(figure, axes)
    yield f"time {workload}", figure
