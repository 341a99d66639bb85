import numpy as np

from pyport.study.encoding import Features
from pyport.study.preprocessing import learn_encoding
from pyport.study.schema import Column


def test_everything_is_learnt_from_the_training_rows():
    features = Features([Column("x", None), Column("c", ["a", "b", "unseen"])])
    values = np.array([[1, 3, 5, np.nan, 1003, np.nan], [0, 0, 0, 1, 2, np.nan]])
    encoding, _ = learn_encoding(features, values, np.arange(4))
    assert features.names == ["x", "c=a", "c=b", "c=unseen"]
    assert encoding.apply(values, np.array([0, 4, 5])).tolist() == [
        [-1, 0.25, -0.25, 0],
        [500, -0.75, -0.25, 0],
        [0, 0, 0, 0],
    ]
