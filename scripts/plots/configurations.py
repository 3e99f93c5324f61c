"""Throughput and latency by queue kind, rejection policy and layout."""
import itertools

from . import style
from .runs import Json, Run, group_series, list_workloads

MAX_CELL_COUNT = 12_000
MAX_LABELLED_CELL_COUNT = 150


def get_p99(trial: Json) -> float:
    return float((trial.get("latency_seconds") or {}).get("p99") or 0)


def draw_bar_chart(workload: str, series: dict[str, list[Json]], size: int, basis: str) -> style.NamedFigures:
    trial_by_name = {name: trial for name, trials in series.items() for trial in trials if trial["size"] in (size, 0)}
    if len(trial_by_name) < 2:
        return
    trials = list(trial_by_name.values())
    throughputs = [trial["throughput"] for trial in trials]
    class_names = [task_class["name"] for task_class in trials[0].get("classes") or []]
    p99_by_name = {name: get_p99((trial.get("classes") or [trial])[0]) for name, trial in trial_by_name.items()}
    if min(throughputs) < 0.9 * max(throughputs):
        best_name = max(trial_by_name, key=lambda name: float(trial_by_name[name]["throughput"]))
        summary = f"the highest throughput is with {best_name}"
    elif min(p99_by_name.values()) < 0.8 * max(p99_by_name.values()):
        best_name = min(p99_by_name, key=p99_by_name.__getitem__)
        summary = f"the lowest p99{f' of {class_names[0]} tasks' if class_names else ''} is with {best_name}"
    else:
        summary = "throughput is within 10% and p99 within 20% for all"
    figure, panels = style.create_row_figure(f"At {style.format_count(size)}, {summary}", f"{workload}. {basis}.",
                                             list(trial_by_name), 1 + max(1, len(class_names)))
    style.draw_bars(panels[0], throughputs, "throughput (tasks/s)", style.format_number)
    if not class_names:
        style.draw_bars(panels[1], list(map(get_p99, trials)), "p99 latency", style.format_duration, style.RED)
    for index, class_name in enumerate(class_names):
        latencies = [get_p99((trial.get("classes") or [{}] * len(class_names))[index]) for trial in trials]
        style.draw_bars(panels[1 + index], latencies, f"p99 of {style.truncate_text(class_name, 20)} tasks",
                        style.format_duration, style.RED)
    yield f"configurations {workload}", figure


def draw_heat_map(workload: str, series: dict[str, list[Json]], basis: str) -> style.NamedFigures:
    pool_trials = [trial for trials in series.values() for trial in trials if trial["size"]]
    sizes = sorted({trial["size"] for trial in pool_trials})
    cell_count = len(sizes) * len(series)
    if len(sizes) < 2 or cell_count > MAX_CELL_COUNT:
        return
    cells = [[next((trial["throughput"] for trial in trials if trial["size"] == size), float("nan")) for size in sizes]
             for trials in series.values()]
    peak_throughput = max(trial["throughput"] for trial in pool_trials)
    knee = min(trial["size"] for trial in pool_trials if trial["throughput"] >= 0.95 * peak_throughput)
    figure, (axes,) = style.create_row_figure(
        f"Of the sizes run, {knee} is the first within 5% of the highest throughput", f"{workload}. {basis}.",
        list(series))
    image = axes.imshow(cells, aspect="auto", cmap="cividis", vmin=0)
    tick_step = len(sizes) // 14 + 1
    axes.set_xticks(range(0, len(sizes), tick_step), map(str, sizes[::tick_step]))
    axes.set_xlabel("threads")
    axes.grid(False)
    figure.colorbar(image, label="throughput (tasks/s)", format=lambda value, _: style.format_number(value))
    if len(sizes) <= 12 and cell_count <= MAX_LABELLED_CELL_COUNT:
        for row, column in itertools.product(range(len(series)), range(len(sizes))):
            if (value := cells[row][column]) > 0:
                axes.text(column, row, style.format_compact_number(value), ha="center", va="center", fontsize=8,
                          color="black" if value > 0.55 * peak_throughput else "white")
    yield f"heat map {workload}", figure


def draw_figures(runs: list[Run]) -> style.NamedFigures:
    for workload in list_workloads(runs):
        series = group_series(runs, workload)
        # A latency-goal search also varies the load and the queue, but only a sweep compares them.
        if len(series) < 2 or any(run.record["command"] != "sweep" for run in runs):
            continue
        max_size = max(trial["size"] for trials in series.values() for trial in trials)
        size = runs[0].get_recommendation(workload).get("size") or max_size
        yield from draw_bar_chart(workload, series, size, runs[0].get_basis())
        yield from draw_heat_map(workload, series, runs[0].get_basis())
