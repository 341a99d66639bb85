"""Ten times the rows should cost at most twelve times the time and the memory."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import pyport
from benchmarks.harness import Bench, measure
from pyport import notebook, rbase


def run(bench: Bench) -> None:
    with TemporaryDirectory() as name:
        small, large = (_cases(bench, rows, Path(name)) for rows in (100_000, 1_000_000))
        for case in small:
            if bench.only in case:
                before, after = measure(small[case]), measure(large[case])
                memory = after.megabytes / before.megabytes
                ratio = after.seconds / before.seconds
                name = f"{case}, 1,000,000 rows beside 100,000"
                bench.row(
                    name,
                    after,
                    before,
                    ratio,
                    12,
                    max(ratio, memory) <= 12,
                    f"memory {memory:.1f}x",
                )


def _cases(bench: Bench, rows: int, folder: Path) -> dict[str, Callable[[], object]]:
    frame, path = bench.table(rows, 20), folder / f"{rows}.csv"
    frame.to_csv(path, index=False)
    X, y = bench.blobs(rows, 20)
    bayesian = pyport.BayesianClassifier().fit(X, y)
    return {
        "read_table": partial(pyport.read_table, path),
        "scale": partial(rbase.scale, X),
        "replay": partial(notebook.replay, frame, frame, sizes=[50, rows // 2, rows]),
        "Bayesian fit": partial(bayesian.fit, X, y),
        "predict_proba": partial(bayesian.predict_proba, X),
        "SGD fit": partial(pyport.SGDLogisticRegression().fit, X, y),
        "batch fit": partial(pyport.BatchLogisticRegression(max_iter=30).fit, X, y),
        "train": lambda: pyport.train(frame).model,
        "Model.predict": partial(pyport.train(frame[:1000]).model.predict, frame),
        "compare": partial(pyport.compare, frame, models=["lda", "sgd"], repeats=2, jobs=1),
    }
