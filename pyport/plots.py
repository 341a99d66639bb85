"""Figures from results. No window opens, and no global Matplotlib setting changes."""

import io
import math
import textwrap
import warnings
from itertools import cycle
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, MaxNLocator, NullLocator

from pyport.text import printable

# Okabe and Ito's colours, which people with any colour vision can tell apart.
_COLOURS = ("#D55E00", "#0072B2", "#009E73", "#CC79A7", "#E69F00", "#777777", "#56B4E9")
_AXIS_NAMES = {"error": "Misclassification rate", "auc": "AUC", "log_loss": "Log-loss"}
_LABEL_WIDTH = 32  # Characters.
_MOST_MARKERS = 20
_MOST_SIZE_LABELS = 5
_WIDE_RANGE = 5  # Scores that differ by more than this factor get a logarithmic axis.


def error_curve(errors: pd.DataFrame) -> Figure:
    """The notebook's figure, from `Replay.errors`, with room for every point."""
    figure = _line_chart(
        errors.set_index("Train.len").sort_index(),
        "Test error by training size",
        "Training rows",
        "Misclassification rate",
        marker="o",
        markersize=2.5,
        clip_on=False,
    )
    ticks = MaxNLocator("auto", integer=True, steps=[1, 2, 5, 10], min_n_ticks=1)
    figure.axes[0].xaxis.set_major_locator(ticks)
    return figure


def learning_curves(curve: pd.DataFrame, metric: str, judged_size: int, baseline: float) -> Figure:
    """A panel for each model's curve and interval, above all the intervals at the judged size.

    `curve` is `Comparison.curve`, `metric` names its column of scores, and `baseline` is the score
    of always choosing the most common class. With a single size there are no curves to draw.
    """
    names = curve["model"].unique().tolist()
    colours = dict(zip(names, cycle(_COLOURS)))
    judged = curve[curve["size"] == judged_size]
    has_long_names = any("\n" in _label(name) for name in names)
    ranking_height = 1.1 + (0.42 if has_long_names else 0.27) * len(names)
    if curve["size"].nunique() == 1:
        figure = Figure(figsize=(7.5, ranking_height), layout="constrained")
        _draw_ranking(figure.add_subplot(), judged, metric, colours, baseline)
        return figure

    columns = 2 if len(names) == 4 else min(len(names), 3 if len(names) <= 9 else 4)
    rows = math.ceil(len(names) / columns)
    curves_height = 0.9 + (2.6 if rows == 1 else 1.9) * rows
    size = (max(7.5, 2.9 * columns), curves_height + ranking_height)
    figure = Figure(figsize=size, layout="constrained")
    grid = figure.add_gridspec(2, height_ratios=[curves_height, ranking_height])
    above, below = figure.add_subfigure(grid[0]), figure.add_subfigure(grid[1])
    panels = above.subplots(rows, columns, sharex=True, sharey=True, squeeze=False).ravel()
    for axes, name in zip(panels, names, strict=False):
        _draw_curve(axes, curve, metric, name, colours[name])
    for spare in range(len(names), len(panels)):
        panels[spare].remove()
        panels[spare - columns].tick_params(labelbottom=True)
    _scale_curves(panels[0], curve, metric)

    title = f"{_AXIS_NAMES[metric]} by training size, with 95% intervals"
    if len(names) > 1:
        title += "; other models in grey"
    above.suptitle(title, x=0.01, ha="left")
    above.supxlabel("Training rows (log scale)", fontsize="medium")
    _draw_ranking(below.add_subplot(), judged, metric, colours, baseline)
    return figure


def _draw_curve(axes: Axes, curve: pd.DataFrame, metric: str, name: str, colour: str) -> None:
    _style(axes)
    axes.set_title(_label(name), loc="left", fontsize="medium", parse_math=False)
    every_model = curve.pivot(index="size", columns="model", values=metric)
    axes.plot(every_model.index, every_model.to_numpy(), color="0.75", linewidth=0.7)
    own = curve[curve["model"] == name]
    axes.fill_between(own["size"], own["low"], own["high"], color=colour, alpha=0.22, linewidth=0)
    marker = "o" if len(own) <= _MOST_MARKERS else None
    axes.plot(own["size"], own[metric], color=colour, marker=marker, markersize=3.5)


def _scale_curves(axes: Axes, curve: pd.DataFrame, metric: str) -> None:
    sizes = np.unique(curve["size"]).tolist()
    axes.set_xscale("log")
    labelled = [sizes[-1]]
    least_ratio = (sizes[-1] / sizes[0]) ** (1 / _MOST_SIZE_LABELS)
    for size in reversed(sizes):
        if labelled[-1] / size > least_ratio:
            labelled.append(size)
    axes.set_xticks(labelled, [f"{size:,}" for size in labelled])
    axes.xaxis.set_minor_locator(NullLocator())

    scores = curve[metric]
    if metric == "log_loss" and scores.max() > _WIDE_RANGE * scores.min() > 0:
        axes.set_yscale("log")
        axes.set_ylim(scores.min() / 2, scores.max() * 2)
        axes.yaxis.set_major_locator(LogLocator(subs=(1, 3)))
        axes.yaxis.set_major_formatter("{x:g}")
        axes.yaxis.set_minor_locator(NullLocator())
    elif metric != "auc":
        axes.set_ylim(bottom=0)


def _draw_ranking(
    axes: Axes, judged: pd.DataFrame, metric: str, colours: dict[str, str], baseline: float
) -> None:
    """Each model's score and interval on a line of its own, with the best at the top."""
    _style(axes)
    ranked = judged.sort_values(metric, ascending=metric != "auc", kind="stable")
    places, in_order = np.arange(len(ranked)), ranked["model"].map(colours).tolist()
    axes.hlines(places, ranked["low"], ranked["high"], colors=in_order, linewidth=2)
    axes.scatter(ranked[metric], places, c=in_order, zorder=3)
    axes.axvline(baseline, color="0.4", linestyle="--", linewidth=0.8)
    axes.set_yticks(places, [_label(name) for name in ranked["model"]], parse_math=False)
    axes.set_ylim(len(ranked) - 0.4, -0.6)
    axes.set_xlabel(f"{_AXIS_NAMES[metric]}; the dashed line is the baseline")
    axes.set_title(f"At {judged['size'].iloc[0]:,} training rows, with 95% intervals", loc="left")


def cost_curves(costs: pd.DataFrame) -> Figure:
    """The cross-entropy at each iteration, from `Training.costs`."""
    title = "Cost during batch gradient descent"
    return _line_chart(costs, title, "Iteration", "Mean cross-entropy")


def image_bytes(figure: Figure, kind: str) -> bytes:
    """The figure as the contents of a file of this `kind`: png, svg or pdf."""
    image = io.BytesIO()
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from font")
        figure.savefig(image, format=kind, dpi=130)
    return image.getvalue()


def _line_chart(table: pd.DataFrame, title: str, x: str, y: str, **style: Any) -> Figure:
    """A line for each column, against the index."""
    figure = Figure(figsize=(7.5, 4.8), layout="constrained")
    axes = figure.add_subplot(xlabel=x, ylabel=y)
    axes.set_title(title, loc="left")
    axes.set_prop_cycle(color=_COLOURS)
    _style(axes)
    lines = axes.plot(table.index, table.to_numpy(), **style)
    axes.set_ylim(bottom=0)
    names = table.columns.tolist()
    figure.legend(lines, names, loc="outside lower center", ncols=len(names), frameon=False)
    return figure


def _style(axes: Axes) -> None:
    axes.spines[["top", "right"]].set_visible(False)
    axes.set_axisbelow(True)
    axes.grid(color="0.92")


def _label(name: str) -> str:
    return textwrap.fill(printable(name), _LABEL_WIDTH, max_lines=2, placeholder="...")
