"""Figures that compare the forms of the bounds."""

from collections.abc import Callable, Mapping
from itertools import product
from typing import Any

from matplotlib.figure import Figure

from lifebound._support.rounding import outwards
from lifebound.bounds import Certificate
from lifebound.experiments import style
from lifebound.experiments.explorer import Frame, Slider, explorer

TERM_COLOURS = (
    "#BBBBBB",
    style.ORANGE,
    style.YELLOW,
    style.PURPLE,
    style.RED,
    style.SKY,
    style.GREEN,
)
_HATCHES = ("", "//", "..", "\\\\", "xx", "--", "oo")
_PATTERNS = ("", "/", ".", "\\", "x", "-", "+")  # The same, as plotly names them.


def terms_figure(certificates: Mapping[str, Certificate]) -> Figure:
    """Draw each certificate as a bar, cut into its terms."""
    figure, axes = style.new_figure(height=3.0)
    names = list(dict.fromkeys(name for c in certificates.values() for name in c.terms))
    ends = [0.0] * len(certificates)
    for name, colour, hatch in zip(names, TERM_COLOURS, _HATCHES, strict=False):
        widths = [certificate.terms.get(name, 0.0) for certificate in certificates.values()]
        bars = axes.barh(list(certificates), widths, left=ends, height=0.6, label=name)
        for bar in bars:
            bar.set(facecolor=colour, hatch=hatch, edgecolor="white", linewidth=0.5)
        ends = [end + width for end, width in zip(ends, widths, strict=True)]
    for row, end in enumerate(ends):
        label = outwards(end, ".3f", "up")
        axes.annotate(label, (end, row), (4, 0), textcoords="offset points", va="center")
    axes.invert_yaxis()
    axes.set(xlabel="bound on the risk", ylabel="method", xlim=(0, 1.1 * max(ends)))
    figure.legend(loc="outside lower center", ncols=4, frameon=False, fontsize=9, columnspacing=1)
    return figure


def terms_explorer(
    certify: Callable[[int, int, float], Mapping[str, Certificate]],
) -> dict[str, Any]:
    """Show the bars of ``certify(n, m, w)``, term by term."""
    sliders = [
        Slider("tasks, n", [30, 100, 300, 1000, 10_000, 100_000], 1000, ","),
        Slider("examples a task, m", [10, 30, 100, 1000, 10_000], 100, ","),
        Slider("cover weight, w", [1, 2.5, 10, 30], 2.5, "g"),
    ]
    grid = {values: certify(*values) for values in product(*(s.values for s in sliders))}
    first = next(iter(grid.values()))
    names = list(dict.fromkeys(name for each in first.values() for name in each.terms))

    def frame(*values: Any) -> Frame:
        certificates = grid[values]
        title = ", ".join(f"{k} {outwards(c.value, '.3f', 'up')}" for k, c in certificates.items())
        widths = [[each.terms.get(name, 0) for each in certificates.values()] for name in names]
        # The last trace is invisible: it keeps the axis at least 1 long, so that bars shrink.
        return Frame(title, [*({"x": x} for x in widths), {}])

    bars = [
        {
            "type": "bar",
            "orientation": "h",
            "name": name,
            "y": list(first),
            "marker": {"color": colour, "pattern": {"shape": shape, "fillmode": "overlay"}},
        }
        for name, colour, shape in zip(names, TERM_COLOURS, _PATTERNS, strict=False)
    ]
    unit = {"x": [1], "y": list(first)[:1], "opacity": 0, "showlegend": False}
    guessing = {"type": "line", "x0": 0.5, "x1": 0.5, "yref": "paper", "y0": 0, "y1": 1}
    layout = {
        "barmode": "stack",
        "xaxis": {"title": {"text": "bound on the risk (dotted: guessing)"}},
        "yaxis": {"title": {"text": "method"}, "autorange": "reversed"},
        "shapes": [guessing | {"line": {"dash": "dot", "width": 1.5}}],
    }
    return explorer(sliders, frame, [*bars, unit], layout)
