"""Figures from results. No window opens, and no global Matplotlib setting changes."""

import io
import warnings

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, NullLocator

from pyport.text import printable

# Okabe and Ito's colours, which people with any colour vision can tell apart.
_COLOURS = ("#D55E00", "#0072B2", "#009E73", "#CC79A7", "#E69F00", "#777777", "#56B4E9")


def error_curve(errors: pd.DataFrame) -> Figure:
    """The notebook's figure, from `Replay.errors`, with room for every point."""
    figure, axes = _canvas("Test error by training size", "Training rows", "Misclassification rate")
    errors = errors.sort_values("Train.len")
    names = errors.columns[1:].tolist()
    for name in names:
        axes.plot(errors["Train.len"], errors[name], marker="o", markersize=2.5, clip_on=False)
    axes.xaxis.set_major_locator(
        MaxNLocator("auto", integer=True, steps=[1, 2, 5, 10], min_n_ticks=1)
    )
    return _finish(figure, axes, names)


def learning_curves(curve: pd.DataFrame) -> Figure:
    """Each model's mean error and interval, from `Comparison.curve`."""
    title = "Held-out error by training size, with 95% intervals"
    figure, axes = _canvas(title, "Training rows (log scale)", "Misclassification rate")
    axes.set_xscale("log")
    sizes, names = np.unique(curve["size"]), curve["model"].unique().tolist()
    for i, (_, rows) in enumerate(curve.groupby("model", sort=False)):
        # A single size has no band, so there the intervals stand side by side as bars.
        x = rows["size"] * (1 if len(sizes) > 1 else 1.1 ** ((i + 0.5) / len(names) - 0.5))
        [line] = axes.plot(x, rows["error"], marker="o", markersize=3.5, clip_on=False)
        interval, alpha = (axes.fill_between, 0.1) if len(sizes) > 1 else (axes.vlines, 0.6)
        interval(x, rows["low"], rows["high"], color=line.get_color(), alpha=alpha)
    axes.set_xlim(sizes[0] / 1.15, sizes[-1] * 1.15)
    spaced = sizes[-1:].tolist()
    for size in sizes[-2::-1]:  # Label as many sizes as stand clear of each other.
        if spaced[-1] / size > (sizes[-1] / sizes[0]) ** (1 / 12):
            spaced.append(size)
    axes.set_xticks(spaced, [f"{size:,}" for size in spaced])
    axes.xaxis.set_minor_locator(NullLocator())
    return _finish(figure, axes, names)


def cost_curves(costs: pd.DataFrame) -> Figure:
    """The article's figure: cross-entropy at each iteration, from `Training.costs`."""
    figure, axes = _canvas("Cost during batch gradient descent", "Iteration", "Mean cross-entropy")
    axes.plot(costs.to_numpy())
    return _finish(figure, axes, list(costs))


def image_bytes(figure: Figure, kind: str) -> bytes:
    image = io.BytesIO()
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from font")
        figure.savefig(image, format=kind, dpi=130)
    return image.getvalue()


def _canvas(title: str, x: str, y: str) -> tuple[Figure, Axes]:
    figure = Figure(figsize=(7.5, 4.8), layout="constrained")
    axes = figure.add_subplot(xlabel=x, ylabel=y)
    axes.set_title(title, loc="left")
    axes.set_prop_cycle(color=_COLOURS)
    axes.spines[["top", "right"]].set_visible(False)
    axes.set_axisbelow(True)
    axes.grid(color="0.92")
    return figure, axes


def _finish(figure: Figure, axes: Axes, names: list[str]) -> Figure:
    axes.set_ylim(bottom=0)
    labels = [printable(name) for name in names]
    columns = max(1, min(6, 110 // (max(map(len, labels)) + 7)))
    legend = figure.legend(
        axes.lines, labels, loc="outside lower center", ncols=columns, frameon=False
    )
    for text in legend.get_texts():
        text.set_parse_math(False)
    return figure
