"""Classifiers of examples that are sets of vectors."""

from archesong.classifiers.base import Assessment, Evidence, SetClassifier
from archesong.classifiers.conv_codes import ConvCodeClassifier, MinHashClassifier
from archesong.classifiers.fusion import FusionClassifier
from archesong.classifiers.imk import IMKClassifier

__all__ = [
    "Assessment",
    "ConvCodeClassifier",
    "Evidence",
    "FusionClassifier",
    "IMKClassifier",
    "MinHashClassifier",
    "SetClassifier",
]
