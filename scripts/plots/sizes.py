"""Throughput and latency by pool size."""
from typing import Any

from . import style
from .runs import Json, Run, group_series, list_workloads, matches_goal_load

SCORE_LABELS = {"wall time": "runs a second", "metric": "metric", "metric (lower is better)": "1 / metric"}


def format_title(recommendation: Json) -> str:
    size = recommendation.get("size")
    if not size:
        return "No size could be recommended"
    if recommendation.get("basis") == "predicted":
        return f"The predicted size is {size}"
    if not recommendation["verified"]:
        return f"The best guess is a size of {size}, but it is not verified"
    if goal := recommendation.get("goal"):
        return f"For the goal at {style.format_number(goal['rate'])} tasks a second, use {style.format_count(size)}"
    if worker_count := recommendation.get("workers"):
        return f"The right size is {style.format_count(worker_count, 'worker')} with {style.format_count(size)} each"
    formula_size = recommendation.get("formula_size")
    if formula_size is None:
        return f"The right size is {size}"
    comparison = "as the formula says" if formula_size == size else f"where the formula gives {formula_size}"
    return f"The right size is {size}, {comparison}"


def list_size_markers(recommendation: Json) -> list[tuple[str, int, str, str]]:
    """Returns the label, size, colour and line style of each vertical reference line."""
    if recommendation.get("basis") == "predicted":
        size_label = "predicted"
    else:
        size_label = "recommended" if recommendation.get("verified") else "best guess"
    markers = [
        (size_label, recommendation.get("size"), style.GREEN, "-"),
        ("formula", None if recommendation.get("goal") else recommendation.get("formula_size"), style.BLACK, "--"),
        ("current", (recommendation.get("current") or {}).get("size"), style.PURPLE, ":"),
    ]
    return [(label, size, colour, line_style) for label, size, colour, line_style in markers if size]


def draw_size_markers(axes: Any, recommendation: Json) -> None:
    if size_range := recommendation.get("right_sizes"):
        axes.axvspan(size_range["low"], size_range["high"], color=style.GREEN, alpha=0.13, linewidth=0,
                     label=f"right sizes: {size_range['low']} to {size_range['high']}")
    for label, size, colour, line_style in list_size_markers(recommendation):
        axes.axvline(size, color=colour, linestyle=line_style, linewidth=1.3, label=f"{label}: {size}")


def draw_series(panels: Any, name: str, trials: list[Json], series_style: dict[str, Any]) -> None:
    sizes = [trial["size"] for trial in trials]
    panels[0].plot(sizes, [trial["throughput"] for trial in trials], label=name, **series_style)
    for trial in trials:
        if interval := trial.get("throughput_interval"):
            panels[0].plot([trial["size"]] * 2, [interval["low"], interval["high"]], color=series_style["color"],
                           marker="_", linewidth=1, scaley=False)
    latency_trials = [trial for trial in trials if trial.get("latency_seconds")]
    for axes, percentile in zip(panels[1:], ("p50", "p99")):
        axes.plot([trial["size"] for trial in latency_trials],
                  [trial["latency_seconds"][percentile] for trial in latency_trials], **series_style)


def draw_figures(runs: list[Run]) -> style.NamedFigures:
    for workload in list_workloads(runs):
        series = {
            name: trials
            for name, trials in group_series(runs, workload).items()
            if trials[0]["size"] and matches_goal_load(trials[0], runs[0], workload)
        }
        all_trials = [trial for trials in series.values() for trial in trials]
        sizes = [trial["size"] for trial in all_trials]
        if not all_trials or (len(set(sizes)) < 2 and all_trials[0].get("load")):
            continue
        recommendations = [run.get_recommendation(workload) for run in runs if run.get_summaries(workload)]
        recommendation = recommendations[0] if len(recommendations) == 1 else {}
        if recommendation:
            title = format_title(recommendation)
        else:
            title = "Best sizes: " + ", ".join(str(entry.get("size") or "none") for entry in recommendations)
        panel_count, height = (3, 7.6) if any(trial.get("latency_seconds") for trial in all_trials) else (1, 4.6)
        figure, panels = style.create_stacked_figure(
            title, f"{workload}. {runs[0].get_basis()}; any bars are 95% intervals.", panel_count, height)
        for axes in panels:
            draw_size_markers(axes, recommendation)
        for index, (name, trials) in enumerate(series.items()):
            draw_series(panels, name, trials, style.get_series_style(index))
        panels[0].set_ylim(0, 1.12 * max(trial["throughput"] for trial in all_trials))
        panels[0].set_ylabel(SCORE_LABELS.get(runs[0].record.get("score_name") or "", "throughput (tasks/s)"))
        style.set_tick_formatter(panels[0].yaxis, style.format_number)
        for axes, percentile in zip(panels[1:], ("p50", "p99")):
            goal = recommendation.get("goal") or {}
            if goal.get("percentile") == percentile and goal.get("limit_seconds"):
                axes.axhline(goal["limit_seconds"], color=style.RED, linestyle=":")
                axes.annotate("goal", (0.5, goal["limit_seconds"]), (0, -12), xycoords=axes.get_yaxis_transform(),
                              textcoords="offset points", color=style.RED)
            style.configure_time_axis(axes, f"{percentile} latency")
        style.configure_size_axis(panels[-1], sizes + [size for _, size, _, _ in list_size_markers(recommendation)])
        style.add_legend(figure, panels[0])
        yield f"sizes {workload}", figure
