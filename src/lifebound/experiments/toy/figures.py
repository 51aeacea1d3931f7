"""Figures of the toy example."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Circle
from matplotlib.ticker import MaxNLocator, PercentFormatter

from lifebound._support.arrays import Floats
from lifebound.experiments import style
from lifebound.experiments.curves import curve_panels, draw_curves, legend_below
from lifebound.experiments.explorer import Frame, Slider, explorer
from lifebound.experiments.toy.angles import Sweep
from lifebound.experiments.toy.environment import RotatingTasks, rotate
from lifebound.experiments.toy.study import METHODS, SELECTORS, ToyResult

_CLASSES = ((1, style.BLUE, "+"), (-1, style.RED, "_"))
_REACH = 9


def tasks_figure(environment: RotatingTasks, features: Floats, labels: Floats) -> Figure:
    """Draw a sequence of tasks side by side: the classes, a sample, and the best boundary."""
    figure, panels = style.new_figure(1, len(features), height=2.4, sharey=True)
    for task, axes in enumerate(panels, start=1):
        _draw_task(axes, environment, task)
        _draw_sample(axes, features[task - 1], labels[task - 1])
        axes.set_title(f"Task {task}")
    panels[0].set_ylabel("$x_2$")
    return figure


def landscape_figure(fits: Sweep, step: float, *, shown: int = 8) -> Figure:
    """Draw J after the last task of a batch of sequences, and the mean of each of its terms."""
    figure, (whole, parts) = style.new_figure(1, 2, height=3.1)
    degrees, objective = np.degrees(fits.angles), fits.objective()[:, -1]
    examples = objective[:shown]
    whole.plot(degrees, examples.T, color=style.SKY, linewidth=0.8)
    whole.plot(degrees, objective.mean(axis=0), color=style.BLUE, linewidth=2.5, label="mean")
    lowest = degrees[examples.argmin(axis=1)], examples.min(axis=1)
    whole.plot(*lowest, "o", color="black", markersize=3.5, label="minimum of one run")
    whole.set(ylabel=r"$J(\theta)$", title="The objective")
    terms = {name: term[:, -1].mean(axis=0) for name, term in fits.objective_terms().items()}
    draw_curves(parts, pd.DataFrame(terms, degrees), "mean over runs", order=["mean", *terms])
    parts.set_title("Its three terms")
    for axes in (whole, parts):
        axes.axvline(np.degrees(step), **style.GUIDE)
        axes.set(xlabel=r"$\theta$ (degrees)", xticks=range(-180, 181, 90))
    legend_below(figure)
    return figure


def turned_figure(
    environment: RotatingTasks, features: Floats, labels: Floats, fits: Sweep
) -> Figure:
    """Draw the last two samples of one sequence at the true angle, beside that sequence's J."""
    figure, (plane, curve) = style.new_figure(1, 2, height=2.8)
    index = fits.nearest(environment.step)
    _draw_task(plane, environment, len(features))
    _draw_sample(plane, rotate(features[-2], fits.angles[index]), labels[-2], ringed=True)
    _draw_sample(plane, features[-1], labels[-1])
    _draw_boundary(plane, fits.weights[-1, index], color="black")
    plane.set_ylabel("$x_2$")
    degrees, objective = np.degrees(fits.angles), fits.objective()[-1]
    curve.plot(degrees, objective, color=style.GREEN)
    curve.plot(degrees[index], objective[index], "o", color="black")
    curve.set(xlabel=r"$\theta$ (degrees)", ylabel=r"$J(\theta)$", xticks=range(-180, 181, 90))
    return figure


def angle_explorer(
    environment: RotatingTasks, features: Floats, labels: Floats, fits: Sweep
) -> dict[str, Any]:
    """Show the last two samples of a sequence, their SVM and J, as the angle turns."""
    task, degrees = len(features), np.degrees(fits.angles).round().tolist()
    objective = fits.objective()[-1]

    def by_label(rows: Floats, signs: Floats) -> list[dict[str, Floats]]:
        return [{"x": rows[signs == sign, 0], "y": rows[signs == sign, 1]} for sign in (1, -1)]

    def frame(angle: float) -> Frame:
        index = degrees.index(angle)
        w = fits.weights[-1, index]
        along = rotate(w / np.linalg.norm(w), np.pi / 2) * 2 * _REACH
        return Frame(
            f"J = {objective[index]:.3f}, test error {environment.error(w, task):.1%}",
            [
                *by_label(rotate(features[-2], fits.angles[index]), labels[-2]),
                {"x": [-along[0], along[0]], "y": [-along[1], along[1]]},
                {"x": [angle], "y": [objective[index]]},
            ],
        )

    def points(name: str, symbol: str, colour: str) -> dict[str, Any]:
        marker = {"symbol": symbol, "color": colour, "size": 9, "line": {"width": 1.5}}
        return {"mode": "markers", "name": name, "marker": marker}

    right = {"xaxis": "x2", "yaxis": "y2", "showlegend": False}
    positive, negative = by_label(features[-1], labels[-1])
    traces = [
        points("previous +", "circle-open", style.BLUE),
        points("previous −", "diamond-open", style.RED),
        {"mode": "lines", "name": "SVM", "line": {"color": "black"}},
        points("", "circle", "black") | right,
        points("current +", "circle", style.BLUE) | positive,
        points("current −", "diamond", style.RED) | negative,
        {"mode": "lines", "x": degrees, "y": objective, "line": {"color": style.GREEN}} | right,
    ]
    plane = {"range": [-_REACH, _REACH], "constrain": "domain"}
    # Plotly's line at zero would pass for J's axis, in the middle of the curve.
    edge = {"zeroline": False, "showline": True}
    layout = {
        "xaxis": plane | {"domain": [0, 0.46], "title": {"text": "x₁"}},
        "yaxis": plane | {"scaleanchor": "x", "title": {"text": "x₂"}},
        "xaxis2": edge
        | {"anchor": "y2", "domain": [0.62, 1], "title": {"text": "angle (degrees)"}, "dtick": 90},
        "yaxis2": edge | {"anchor": "x2", "title": {"text": "J"}},
    }
    start = degrees[fits.nearest(environment.step)]
    return explorer([Slider("angle, degrees", degrees, start, ".0f")], frame, traces, layout)


def result_figure(result: ToyResult) -> Figure:
    """Draw each method's test error, and each selector's angle with its spread, against n."""
    figure, (left, right) = style.new_figure(1, 2, height=3.4)
    n, environment = (
        pd.Index(result.observed, name="observed tasks $n$"),
        result.setting.environment,
    )
    errors = {
        name: [result.error_curve(method).estimate(k) for k in range(len(n))]
        for method, name in METHODS.items()
    }
    bayes = {"Bayes error (left), truth (right)": environment.bayes_error}
    draw_curves(left, pd.DataFrame(errors, n), "test error on task $n + 1$", levels=bayes)
    _percent_ticks(left)
    angles = {METHODS[each]: result.angle_curve(each) for each in SELECTORS}
    means = pd.DataFrame({name: np.degrees(angle.mean) for name, angle in angles.items()}, n)
    draw_curves(right, means, "chosen angle (degrees)", order=list(errors))
    for line, (name, angle) in zip(right.lines, angles.items(), strict=True):
        low, high = (means[name] + sign * np.degrees(angle.spread) for sign in (-1, 1))
        right.fill_between(n, low, high, color=line.get_color(), alpha=0.15, linewidth=0)
    right.axhline(np.degrees(environment.step), **style.GUIDE)
    for axes in (left, right):
        axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    legend_below(figure)
    return figure


def sensitivity_figure(by_scale: Sequence[ToyResult], by_cost: Sequence[ToyResult]) -> Figure:
    """Draw the errors as the scale of the data changes, and as C does."""
    scales = errors_by({each.setting.environment.scale: each for each in by_scale})
    costs = errors_by({each.setting.C: each for each in by_cost})
    panels = {
        "mean test error": scales.rename_axis(r"scale $\sigma$, with $r/\sigma$ refitted"),
        "": costs.rename_axis(r"$C$, with $C\sigma^2$ and $r/\sigma$ fixed"),
    }
    figure = curve_panels(panels, log=("x", "x"), one_legend=True)
    _percent_ticks(figure.axes[0])
    return figure


def errors_by(results: Mapping[Any, ToyResult]) -> pd.DataFrame:
    """Return each method's error, with a row for each result."""
    rows = [{name: each.error(key) for key, name in METHODS.items()} for each in results.values()]
    return pd.DataFrame(rows, list(results))


def _draw_task(axes: Axes, environment: RotatingTasks, task: int) -> None:
    scale, direction = environment.scale, environment.direction(task)
    for sign, colour, _ in _CLASSES:
        x, y = sign * environment.separation * scale * direction
        for radius in (scale, 2 * scale):
            axes.add_patch(Circle((x, y), radius, color=colour, alpha=0.11, linewidth=0))
    _draw_boundary(axes, direction, **style.GUIDE)
    reach = (environment.separation + 3) * scale
    axes.set(xlim=(-reach, reach), ylim=(-reach, reach), aspect="equal", xlabel="$x_1$")


def _draw_sample(axes: Axes, features: Floats, labels: Floats, *, ringed: bool = False) -> None:
    if ringed:
        x, y = features.T
        axes.scatter(x, y, s=75, facecolors="none", edgecolors=style.GREY, linewidths=0.7)
    for sign, colour, marker in _CLASSES:
        x, y = features[labels == sign].T
        axes.scatter(x, y, s=36, marker=marker, color=colour)


def _draw_boundary(axes: Axes, normal: Floats, **look: Any) -> None:
    along = 1000 * rotate(normal / np.linalg.norm(normal), np.pi / 2)
    axes.plot(*np.stack([-along, along]).T, scalex=False, scaley=False, **look)


def _percent_ticks(axes: Axes) -> None:
    axes.yaxis.set_major_locator(MaxNLocator(8, steps=[1, 2, 5, 10]))  # Quarters would misround.
    axes.yaxis.set_major_formatter(PercentFormatter(1, decimals=1))
