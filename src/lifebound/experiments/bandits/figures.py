"""Pictures of the bandit studies that need more than a panel of curves."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from lifebound._support.arrays import Floats
from lifebound.experiments import style
from lifebound.experiments.bandits.rates import RegretGrid
from lifebound.experiments.curves import curve_panels, draw_curves, legend_below
from lifebound.experiments.measured import Measured


def rates_figure(grids: Mapping[str, RegretGrid], exact: Floats) -> Figure:
    """Worst regret against the horizon; and the ``exact`` regret, with its worst gaps starred."""
    first = next(iter(grids.values()))
    worst = pd.DataFrame({name: grid.worst for name, grid in grids.items()})
    by_gap = pd.DataFrame(exact.T, first.gaps, [f"$T$ = {T:,}" for T in first.horizons])
    by_gap = by_gap.iloc[:, ::2].rename_axis("gap")
    panels = {
        "regret at the worst gap": worst.rename_axis("horizon $T$"),
        "fixed schedule, exactly": by_gap,
    }
    figure = curve_panels(panels, log=("xy", "xy"))
    left, right = figure.axes
    left.legend().remove()
    named = left.get_legend_handles_labels()
    figure.legend(*named, loc="outside lower center", ncols=4, frameon=False, fontsize=9)
    # The learners' colours would make the horizons look like learners.
    for line, shade in zip(right.lines, np.linspace(0.7, 0, len(right.lines)), strict=True):
        line.set(color=str(shade), linestyle="-", marker="")
    right.plot(by_gap.idxmax(), by_gap.max(), "*", color="black")
    right.legend(frameon=False, fontsize=9, loc="center left", bbox_to_anchor=(1, 0.5))
    right.set_xticks(first.gaps[::2], [f"{gap:g}" for gap in first.gaps[::2]])
    return figure


def luckiness_figure(worlds: Mapping[str, Measured], titles: Mapping[str, str]) -> Figure:
    """A row for each world and a column for each learner; curves are named "learner, variant"."""
    figure, grid = style.new_figure(len(worlds), len(titles), height=4.2, sharex=True, sharey=True)
    for row, (world, regrets) in zip(grid, worlds.items(), strict=True):
        for axes, learner in zip(row, titles, strict=True):
            variants = regrets.frame("contexts $d$").filter(regex=f"^{learner}, ")
            variants.columns = variants.columns.str.removeprefix(f"{learner}, ")
            draw_curves(axes, variants, f"regret, {world}", log="x")
            axes.set_yscale("log")
            axes.label_outer()
    for top, title in zip(grid[0], titles.values(), strict=True):
        top.set_title(title)
    legend_below(figure)
    return figure
