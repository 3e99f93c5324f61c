"""The fitted Universal Scalability Law and its data points."""
from . import style
from .runs import Run, get_run_names


def draw_figures(runs: list[Run]) -> style.NamedFigures:
    fits = {
        name: run.record["fit"]
        for name, run in zip(get_run_names(runs), runs)
        if (run.record.get("fit") or {}).get("points")
    }
    if not fits:
        return
    first_fit = next(iter(fits.values()))
    peak = first_fit["peak_concurrency"]
    title = f"The fit peaks at a concurrency of {style.format_number(peak)}" if peak else "The fit has no peak"
    figure, (axes,) = style.create_stacked_figure(
        title + (", beyond the measured points" if peak and first_fit["extrapolates"] else ""),
        "The scalability law: " + ", ".join(f"{key} {first_fit[key]:.3g}" for key in ("sigma", "kappa", "lambda")),
    )
    for index, (name, fit) in enumerate(fits.items()):
        prefix = f"{name}: " if len(fits) > 1 else ""
        max_concurrency = fit["points"][-1]["concurrency"]
        interpolated = [point for point in fit["curve"] if point["concurrency"] <= max_concurrency * 1.001]
        for points, label, style_overrides in (
            (fit["points"], "measured", {"linestyle": "none"}),
            (interpolated, "fit", {"marker": ""}),
            (fit["curve"][max(0, len(interpolated) - 1) :], "extrapolated", {"marker": "", "linestyle": ":"}),
        ):
            if len(points) > 1:
                axes.plot(
                    [point["concurrency"] for point in points],
                    [point["throughput"] for point in points],
                    label=prefix + label,
                    **{**style.get_series_style(index), **style_overrides},
                )
    axes.set_xlim(left=0)
    axes.set_ylim(bottom=0)
    axes.set_xlabel("concurrency")
    axes.set_ylabel("throughput (the input's unit)")
    style.set_tick_formatter(axes.yaxis, style.format_number)
    style.add_legend(figure, axes)
    yield "fit", figure
