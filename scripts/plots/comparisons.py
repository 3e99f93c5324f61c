"""The relative changes of a benchmark comparison, with their confidence intervals."""
from . import style
from .runs import Run

VERDICT_STYLES = {"regressed": (style.RED, "^"), "inconclusive": (style.ORANGE, "D"), "improved": (style.GREEN, "v"),
                  "unchanged": (style.GREY, "o")}


def draw_figures(runs: list[Run]) -> style.NamedFigures:
    for run in runs:
        gated_rows = [row for row in run.record.get("comparisons", []) if row["threshold"] is not None]
        rows = [row for row in gated_rows if row["change"] is not None and row["verdict"] in VERDICT_STYLES]
        rows = rows[:style.MAX_ROW_COUNT]
        if not rows:
            continue
        verdict_counts = {verdict: len({row["name"] for row in gated_rows if row["verdict"] == verdict})
                          for verdict in ("failed", "regressed", "inconclusive", "improved")}
        summary = ", ".join(f"{count} {verdict}" for verdict, count in verdict_counts.items() if count)
        has_multiple_metrics = len({row["metric"] for row in rows}) > 1
        figure, (axes,) = style.create_row_figure(
            f"Of {len({row['name'] for row in gated_rows})} benchmarks, {summary or 'none changed'}",
            f"{len(rows)} of {len(gated_rows)} gated metrics, the worst first. Bars are corrected intervals.",
            [row["name"] + (f": {row['metric']}" if has_multiple_metrics else "") for row in rows])
        threshold = min(row["threshold"] for row in rows) * 100
        axes.axvspan(-threshold, threshold, color=style.GREY, alpha=0.13, linewidth=0, label=f"within {threshold:g}%")
        axes.axvline(0, color=style.BLACK, linewidth=0.8)
        for verdict, (colour, marker) in VERDICT_STYLES.items():
            if matching_rows := [(y, row) for y, row in enumerate(rows) if row["verdict"] == verdict]:
                axes.scatter([100 * row["change"] for _, row in matching_rows], [y for y, _ in matching_rows],
                             color=colour, marker=marker, label=verdict, zorder=3)
                for y, row in matching_rows:
                    if row["interval"]:
                        axes.hlines(y, 100 * row["interval"]["low"], 100 * row["interval"]["high"], color=colour)
        if max(abs(limit) for limit in axes.get_xlim()) > 400:
            axes.set_xscale("symlog", linthresh=50)
        style.set_tick_formatter(axes.xaxis, lambda value: style.format_compact_number(value) + "%")
        axes.set_xlabel("change, new against old")
        style.add_legend(figure, axes)
        yield "comparison", figure
