"""Groups the trials of saved runs into data series."""
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from . import style

Json = dict[str, Any]


@dataclass
class Run:
    path: Path
    record: Json

    def get_recommendation(self, workload: str) -> Json:
        return next((entry for entry in self.record.get("recommendations", []) if entry["workload"] == workload), {})

    def get_basis(self) -> str:
        return "Predicted" if any(trial.get("predicted") for trial in self.record.get("summaries", [])) else "Measured"

    def get_summaries(self, workload: str) -> list[Json]:
        summaries = self.record.get("summaries", [])
        return [trial for trial in summaries if trial["workload"] == workload and trial.get("throughput")]


def list_workloads(runs: list[Run]) -> list[str]:
    trials = (trial for run in runs for trial in run.record.get("summaries", []))
    return list(dict.fromkeys(trial["workload"] for trial in trials if trial.get("throughput")))


def get_run_names(runs: list[Run]) -> list[str]:
    """Returns the file stems, with their directories if the stems are not unique."""
    stems = [run.path.stem for run in runs]
    return stems if len(set(stems)) == len(stems) else [str(run.path.with_suffix("")) for run in runs]


def matches_goal_load(trial: Json, run: Run, workload: str) -> bool:
    """Returns False for the trials that a latency-goal search runs at other loads, which cover only one size."""
    goal, load = run.get_recommendation(workload).get("goal"), trial.get("load")
    return not goal or not load or run.record["command"] == "sweep" or all(load[key] == goal[key] for key in load)


def format_attributes(trial: Json, x_variable: str, include_queue: bool) -> list[str]:
    """Returns one label per configuration attribute of `trial`. The label of `x_variable` is empty."""
    is_elastic = trial.get("core") not in (None, trial["size"])
    load = trial.get("load") or {}
    return [
        style.format_count(trial["size"]) if x_variable != "size" and trial["size"] else "",
        style.format_count(trial["workers"], "worker") if trial.get("workers") else "",
        trial.get("layout", "one-pool").replace("one-pool", ""),
        (trial.get("queue") or "") if include_queue else "",
        trial.get("policy") or "",
        trial.get("growth") or "",
        "pinned" if trial.get("pinned") else "not pinned",
        f"core {trial['core']}" if is_elastic else "",
        f"{load['rate']:,.0f}/s" if load and x_variable != "rate" else "",
        load.get("arrivals", "").replace("poisson", ""),
    ]


def group_series(runs: list[Run], workload: str, x_variable: str = "size") -> dict[str, list[Json]]:
    """Groups trials that differ only in `x_variable`, "size" or "rate". Keys name the attributes that vary."""
    # Outside a sweep, the queue capacity is derived from the size, so it does not identify a series.
    rows = [
        ([name, *format_attributes(trial, x_variable, include_queue=run.record["command"] == "sweep")], trial)
        for name, run in zip(get_run_names(runs), runs)
        for trial in run.get_summaries(workload)
        if x_variable == "size" or (trial.get("load") and trial.get("latency_seconds"))
    ]
    pool_labels = [labels for labels, trial in rows if trial.get("layout") != "thread-per-task"]
    column_mask = [len(set(column)) > 1 or column[0].endswith((" thread", " threads")) for column in zip(*pool_labels)]
    series: dict[str, list[Json]] = {}
    for labels, trial in rows:
        parts = [label for label, shown in zip(labels, column_mask) if shown and label and label != "thread-per-task"]
        parts += ["thread for each task"] if trial.get("layout") == "thread-per-task" else []
        series.setdefault(", ".join(parts) or ("predicted" if trial.get("predicted") else "measured"), []).append(trial)
    return series
