"""Latency by percentile, and by offered rate."""
from typing import Any

from . import style
from .runs import Json, Run, group_series, list_workloads, matches_goal_load

PERCENTILES = ["p50", "p90", "p95", "p99", "p999", "max"]


def draw_goal(axes: Any, goal: Json) -> None:
    if goal.get("limit_seconds"):
        axes.axhline(goal["limit_seconds"], color=style.BLACK, linestyle="--", linewidth=1.2,
                     label=f"goal: {goal['percentile']} under {style.format_duration(goal['limit_seconds'])}")


def draw_latency_by_percentile(runs: list[Run], workload: str) -> style.NamedFigures:
    series = group_series(runs, workload)
    recommendation = runs[0].get_recommendation(workload)
    recommended_size = recommendation.get("size")
    key_sizes = {recommended_size, recommendation.get("formula_size"),
                 (recommendation.get("current") or {}).get("size")}
    named_trials = [(name, trial) for name, trials in series.items() for trial in trials
                    if trial.get("latency_seconds")]
    if len(named_trials) > 7:
        named_trials = [(name, trial) for name, trial in named_trials if trial["size"] in key_sizes] or named_trials
    if not named_trials:
        return
    title_trial = next((trial for _, trial in named_trials
                        if trial["size"] == recommended_size and matches_goal_load(trial, runs[0], workload)),
                       named_trials[0][1])
    latencies = title_trial["latency_seconds"]
    figure, (axes,) = style.create_stacked_figure(
        f"At {style.format_count(title_trial['size'])}, p50 is {style.format_duration(latencies['p50'])} "
        f"and p99 is {style.format_duration(latencies['p99'])}",
        f"{workload}. {runs[0].get_basis()}.")
    tick_labels = [key.replace("p999", "p99.9") for key in PERCENTILES]
    for index, (name, trial) in enumerate(named_trials[:style.MAX_SERIES_COUNT]):
        label = style.format_count(trial["size"]) + (f", {name}" if len(series) > 1 else "")
        axes.plot(tick_labels, [trial["latency_seconds"][key] for key in PERCENTILES],
                  label=label if trial["size"] else name, **style.get_series_style(index))
    draw_goal(axes, recommendation.get("goal") or {})
    axes.set_xlabel("percentile")
    style.configure_time_axis(axes, "latency")
    style.add_legend(figure, axes)
    yield f"percentiles {workload}", figure


def get_coordinates(trials: list[Json], percentile: str) -> tuple[list[float], list[float]]:
    """Returns the offered rates of `trials`, and their latencies at `percentile`."""
    return [trial["load"]["rate"] for trial in trials], [trial["latency_seconds"][percentile] for trial in trials]


def draw_latency_by_rate(runs: list[Run], workload: str) -> style.NamedFigures:
    goal = runs[0].get_recommendation(workload).get("goal") or {}
    percentile = goal.get("percentile", "p99")
    series = {name: sorted(trials, key=lambda trial: float(trial["load"]["rate"]))
              for name, trials in group_series(runs, workload, x_variable="rate").items()}
    if all(len(trials) < 2 for trials in series.values()):
        return
    all_trials = [trial for trials in series.values() for trial in trials]
    if max_rate := goal.get("highest_rate"):
        title = f"The goal holds up to {style.format_number(max_rate)} tasks a second"
    else:
        max_latency = max(trial["latency_seconds"][percentile] for trial in all_trials)
        title = f"{percentile} latency reaches {style.format_duration(max_latency)} as the rate rises"
    figure, (axes,) = style.create_stacked_figure(title, f"{workload}. {runs[0].get_basis()}.")
    for index, (name, trials) in enumerate(series.items()):
        axes.plot(*get_coordinates(trials, percentile), label=name, **style.get_series_style(index))
    if overloaded_trials := [trial for trial in all_trials if trial["overloaded"]]:
        axes.scatter(*get_coordinates(overloaded_trials, percentile), s=130, facecolors="none", edgecolors=style.GREY,
                     label="overloaded")
    draw_goal(axes, goal)
    axes.set_xlabel("offered rate (tasks/s)")
    style.set_tick_formatter(axes.xaxis, style.format_compact_number)
    style.configure_time_axis(axes, f"{percentile} latency")
    style.add_legend(figure, axes)
    yield f"rates {workload}", figure


def draw_figures(runs: list[Run]) -> style.NamedFigures:
    workloads = list_workloads(runs)
    for workload in workloads:
        yield from draw_latency_by_rate(runs, workload)
        if len(workloads) == 1:
            yield from draw_latency_by_percentile(runs, workload)
