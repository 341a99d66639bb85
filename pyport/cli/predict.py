"""pyport predict"""

from pathlib import Path

import click

from pyport.cli import inputs, options, output, terminal


@click.command(short_help="Classify new rows with a saved model.")
@click.argument("model", type=options.FILE)
@click.argument("data", type=options.FILE)
@click.option("--proba", is_flag=True, help="Add each class's probability.")
@options.csv("the predictions")
def predict(model: Path, data: Path, proba: bool, csv: Path | None) -> None:
    """Predict a class for each row of DATA, with a MODEL from train --save.

    Columns are matched by name. Without --csv, the CSV goes to standard output.
    """
    output.check_outputs([model, data], csv)

    import pandas as pd

    from pyport.study.model import load_model
    from pyport.study.schema import DATA, imputation_remarks

    saved = load_model(model)
    values = saved.values(inputs.read(data))
    terminal.remark(*imputation_remarks(values, DATA))
    result = {"prediction": pd.Categorical.from_codes(saved.choices(values), saved.classes)}
    if proba:
        by_class = zip(saved.classes, saved.probabilities(values).T, strict=True)
        result |= {f"p_{name}": probabilities for name, probabilities in by_class}
    output.write_csv(csv or output.STDOUT, pd.DataFrame(result))
