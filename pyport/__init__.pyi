from . import errors as errors
from . import notebook as notebook
from . import rbase as rbase
from . import testing as testing
from .estimators import BatchLogisticRegression as BatchLogisticRegression
from .estimators import BayesianClassifier as BayesianClassifier
from .estimators import SGDLogisticRegression as SGDLogisticRegression
from .example import load_example as load_example
from .notebook import Replay as Replay
from .parity.report import Difference as Difference
from .parity.report import Report as Report
from .parity.report import Stage as Stage
from .parity.verification import verify as verify
from .schema import read_table as read_table
from .study.compare import compare as compare
from .study.model import Model as Model
from .study.model import load_model as load_model
from .study.results.learning_curves import Comparison as Comparison
from .study.results.training import Training as Training
from .study.train import train as train
from .study.validation.verdict import Verdict as Verdict

__version__: str
