"""The public names."""

from . import metrics
from ._classifiers import FuzzyKNeighborsClassifier, ICCKNNClassifier
from ._clusterers import (
    AgglomerativeClustering,
    DensityPeaks,
    DivisiveClustering,
    FastGeneralizedNoiseClustering,
    FuzzyCMeans,
    FuzzyKohonen,
    GathGeva,
    GeneralizedNoiseClustering,
    GustafsonKessel,
    JeffreysFuzzyCMeans,
    KMeans,
    MahalanobisFuzzyCMeans,
    NoiseClustering,
    PossibilisticCMeans,
)
from ._learner import evaluate
from ._load import load
from ._regressor import ICCKNNRegressor
from ._report import Picture, Report
from ._sweep import ClusterSweep
from ._words import split_words

__all__ = [
    "AgglomerativeClustering",
    "ClusterSweep",
    "DensityPeaks",
    "DivisiveClustering",
    "FastGeneralizedNoiseClustering",
    "FuzzyCMeans",
    "FuzzyKNeighborsClassifier",
    "FuzzyKohonen",
    "GathGeva",
    "GeneralizedNoiseClustering",
    "GustafsonKessel",
    "ICCKNNClassifier",
    "ICCKNNRegressor",
    "JeffreysFuzzyCMeans",
    "KMeans",
    "MahalanobisFuzzyCMeans",
    "NoiseClustering",
    "Picture",
    "PossibilisticCMeans",
    "Report",
    "evaluate",
    "load",
    "metrics",
    "split_words",
]
