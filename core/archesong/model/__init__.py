"""Front end, classifier and calibration as one model; the table of methods; the model file."""

from archesong.model.methods import FRONT_ENDS, METHODS, Method, method_named
from archesong.model.model import Model, load_model
from archesong.model.model_file import MODEL_SUFFIX, MOST_MODEL_BYTES
from archesong.model.predictions import Identification, Match, Prediction, predictions_csv
from archesong.model.sounds import SoundStore
from archesong.model.training import train

__all__ = [
    "FRONT_ENDS",
    "METHODS",
    "MODEL_SUFFIX",
    "MOST_MODEL_BYTES",
    "Identification",
    "Match",
    "Method",
    "Model",
    "Prediction",
    "SoundStore",
    "load_model",
    "method_named",
    "predictions_csv",
    "train",
]
