"""Trains neural networks and proves how often they will be wrong.

>>> model = certinet.Classifier(max_miss=0.02, positive="fault").fit(X, y)  # doctest: +SKIP
>>> model.certificate_.bound  # doctest: +SKIP

`Classifier` and `Regressor` work as scikit-learn's estimators do. `assess` and `import_onnx` are
for models that were trained elsewhere, `load` opens a model file, and `bounds` has the arithmetic.
"""

from . import bounds
from ._certificate import Certificate
from ._classifier import Classifier
from ._elsewhere import assess, import_onnx, load
from ._errors import (
    CertinetWarning,
    DataError,
    Error,
    InternalError,
    ModelError,
    NumericError,
    SettingsError,
    UnprovenError,
)
from ._model import Model
from ._native import VERSION as __version__
from ._progress import Progress
from ._regressor import Regressor
from ._results import Monitoring, Result, Verification

__all__ = [
    "Certificate",
    "CertinetWarning",
    "Classifier",
    "DataError",
    "Error",
    "InternalError",
    "Model",
    "ModelError",
    "Monitoring",
    "NumericError",
    "Progress",
    "Regressor",
    "Result",
    "SettingsError",
    "UnprovenError",
    "Verification",
    "__version__",
    "assess",
    "bounds",
    "import_onnx",
    "load",
]

# Tracebacks and pickles then use the public names, so that the files behind them may move.
for _name in __all__:
    if isinstance(globals()[_name], type):
        globals()[_name].__module__ = __name__
