"""The rows of the method table for the methods that the papers compare with."""

from collections.abc import Callable
from functools import partial
from importlib import import_module

from archesong.baselines.mel import MelFrontEnd
from archesong.classifiers import SetClassifier
from archesong.sound.front_ends import FrontEnd

COMPARISON_FRONT_ENDS: dict[str, Callable[[], FrontEnd]] = {
    "mel": partial(MelFrontEnd, context=1),
    "mel-patches": partial(MelFrontEnd, context=4),
}


def _new(path: str) -> SetClassifier:
    module, name = path.split(".")
    return getattr(import_module(f"archesong.baselines.{module}"), name)()


def _row(
    name: str, title: str, front_end: str, path: str, summary: str
) -> tuple[str, str, str, str, Callable[[], SetClassifier]]:
    """The classifier is loaded when it is first built, so that classifying never waits for it."""
    return name, title, summary, front_end, partial(_new, path)


# fmt: off
COMPARISONS = (
    _row("gmm", "GMM", "mfcc", "mixtures.GMMClassifier",
         "A Gaussian mixture a class; the likeliest wins."),
    _row("cluster-imk", "IMK, cluster centres", "mfcc", "matching.ClusterIMKClassifier",
         "The matching kernel with k-means centres in place of archetypes."),
    _row("gmm-imk", "GMM-IMK, shared", "mfcc", "matching.SharedGMMIMKClassifier",
         "Each component of one mixture picks the frame that it explains best."),
    _row("class-gmm-imk", "GMM-IMK, class-specific", "mfcc", "matching.ClassGMMIMKClassifier",
         "Each component of each class's mixture picks the frame that it explains best."),
    _row("psk", "PSK", "mfcc", "kernels.PSKClassifier",
         "SVMs compare how much calls use each Gaussian."),
    _row("aa-csk", "AA-CSK", "mfcc", "kernels.CSKClassifier",
         "SVMs compare how much calls use each archetype."),
    _row("gumi", "GUMI", "mfcc", "kernels.GUMIClassifier",
         "SVMs compare how calls shift the means of a background mixture."),
    _row("pmk", "PMK", "mfcc", "kernels.PMKClassifier",
         "SVMs compare histograms over mixtures, from coarse to fine."),
    _row("ccse", "CCSE", "super-frames", "framewise.CCSEClassifier",
         "Each frame votes for the class whose archetypes rebuild it best."),
    _row("dcr", "DCR", "mfcc", "forests.DCRClassifier",
         "A random forest on a call's mean weights on deep atoms."),
    _row("skm", "SKM", "mel-patches", "forests.SKMClassifier",
         "A random forest on features from spherical k-means."),
    _row("nn", "Neural network", "mfcc", "framewise.NetworkClassifier",
         "Three fully connected layers classify each frame."),
    _row("dtw", "DTW", "mel", "templates.DTWClassifier",
         "The nearest training example, after dynamic time warping."),
    _row("sr", "SR", "mel", "templates.SRClassifier",
         "The class whose examples rebuild the call best in a sparse code."),
    _row("dtw-sr-2pass", "DTW-SR-2Pass", "mel", "templates.TwoPassClassifier",
         "Where DTW and SR disagree, SR decides between their two classes."),
    _row("masked-nmf", "Masked NMF", "mel-patches", "forests.MaskedNMFClassifier",
         "A random forest on the activations of atoms that only one class could shape."),
    _row("idh", "IDH", "super-frames", "framewise.IDHClassifier",
         "Each frame votes for the training frames that use the same atoms of one dictionary."),
)
"""Each holds the first five fields of a `Method`."""
# fmt: on
