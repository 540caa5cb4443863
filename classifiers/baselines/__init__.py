"""Simple classifiers, fitted on a researcher's photos. Importing this does not import scikit-learn."""

from classifiers.baselines.fitted import Fitted, fit, loads, shrunk
from classifiers.baselines.methods import METHODS

BASELINES = {name: method.description for name, method in METHODS.items()}

__all__ = ["BASELINES", "Fitted", "fit", "loads", "shrunk"]
