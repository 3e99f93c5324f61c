"""The time per task of pooltune's pool and of other pool implementations."""
from . import style
from .runs import Run

SCENARIO_LABELS = {"empty_1x2": "empty tasks, 1 producer", "empty_4x2": "4 producers", "empty_1x64": "64 workers",
                   "spawned": "spawned by workers"}


def draw_figures(runs: list[Run]) -> style.NamedFigures:
    for run in runs:
        times: dict[str, dict[str, float]] = {}
        for timing in run.record.get("timings", []):
            times.setdefault(timing["scenario"], {})[timing["contender"]] = timing["seconds"]
        scenarios = [scenario for scenario in SCENARIO_LABELS if scenario in times]
        first_times = times[scenarios[0]] if scenarios else {}
        peer_names = [name for name in first_times if not name.startswith("pooltune")]
        if "pooltune" not in first_times or not peer_names:
            continue
        fastest_peer = min(peer_names, key=lambda name: first_times[name])
        names = sorted(first_times, key=lambda name: first_times[name])
        figure, panels = style.create_row_figure(
            f"An empty task takes {style.format_duration(first_times['pooltune'])}, against "
            f"{style.format_duration(first_times[fastest_peer])} on the fastest peer, {fastest_peer}",
            "Time for each task, on a logarithmic scale; medians of interleaved runs.", names, len(scenarios))
        colours = [style.BLUE if name.startswith("pooltune") else style.LIGHT_GREY for name in names]
        for axes, scenario in zip(panels, scenarios):
            style.draw_bars(axes, [times[scenario].get(name, 0) for name in names], SCENARIO_LABELS[scenario],
                            style.format_duration, colours, logarithmic=True)
        yield "peers", figure
