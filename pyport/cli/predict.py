"""pyport predict"""

from pathlib import Path
from typing import TYPE_CHECKING, Literal

import click

from pyport.cli import inputs, options, output, terminal

if TYPE_CHECKING:
    from pyport.tables import ReadOptions


@click.command(short_help="Classify new rows with a saved model.")
@click.argument("model", type=options.FILE)
@click.argument("data", type=options.FILE)
@click.option("--proba", is_flag=True, help="Add each class's probability.")
@click.option(
    "--threshold",
    type=click.FloatRange(0, 1),
    metavar="P",
    help="Predict the positive class where its probability is at least P.",
)
@click.option(
    "--unseen",
    type=click.Choice(["stop", "impute"]),
    default="stop",
    help="What to do with a category that training never saw.",
)
@options.csv("the predictions")
@inputs.reading
def predict(
    model: Path,
    data: Path,
    proba: bool,
    threshold: float | None,
    unseen: Literal["stop", "impute"],
    csv: Path | None,
    reading: "ReadOptions",
) -> None:
    """Predict a class for each row of DATA, with a MODEL from train --save.

    Columns are matched by name, and those that identify rows are copied after the predictions.
    Without --csv, the CSV goes to standard output.
    """
    output.check_outputs([model, data], csv)

    from pyport.study.model import choices, load_model, range_remarks
    from pyport.tables.writing import Coded, CsvColumn, csv_bytes

    saved = load_model(model)
    if threshold is not None:
        positive = saved.classes[saved.positive_code]
        terminal.remark(f"Predicting {positive!r} where its probability is at least {threshold:g}.")
    raw = inputs.read_raw(data, reading, to_predict=saved.schema.names)
    read = saved.schema.read(raw, unseen)
    terminal.remark(*range_remarks(saved, read.values), *read.remarks)

    result: dict[str, CsvColumn] = {
        "prediction": Coded(saved.classes, choices(saved, read.values, threshold))
    }
    if proba:
        probabilities = saved.predictor.probabilities(read.values)
        for k, name in enumerate(saved.classes):
            result[f"p_{name}"] = probabilities[:, k]
    for name, cells in saved.schema.identifying_cells(raw).items():
        while name in result:
            name += "_copied"
        result[name] = cells
    output.write(csv or output.STDOUT, csv_bytes(result))
