"""The clusterers. `FuzzyCMeans` describes the parameters and attributes that they share."""

from dataclasses import dataclass

from numpy.typing import ArrayLike

from ._base_clusterer import Clusterer
from ._inputs import RandomState


@dataclass(eq=False, repr=False, kw_only=True)
class _Seeded(Clusterer):
    n_init: int | None = None
    random_state: RandomState = 0


@dataclass(eq=False, repr=False, kw_only=True)
class _Iterative(_Seeded):
    init: ArrayLike | None = None
    max_iter: int | None = None
    tol: float | None = None


@dataclass(eq=False, repr=False, kw_only=True)
class _Fuzzy(_Iterative):
    m: float | None = None


class FuzzyCMeans(_Fuzzy):
    """Fuzzy c-means (Bezdek 1981): round clusters, with graded memberships.

    Parameters
    ----------
    n_clusters : int
        `ClusterSweep` chooses it from the data.
    m : float, optional
        The fuzzifier, above 1. The default is the largest, up to 2, at which centres stay apart.
    scale : {"standard", "robust", "none"}, optional
        How numeric columns are scaled before distances. The default is "standard".
    init : array of shape (n_clusters, n_features), optional
        Centres to start from, whose order is kept. The default is greedy k-means++.
    n_init : int, optional
        Seeded starts, of which the best is kept. The default is 10. A large fit with many
        columns and clusters makes one, and improves it by exchanging centres.
    max_iter : int, optional
        The default is 300.
    tol : float, optional
        Stop when the centres move less than this share of the rows' spread. The default is 1e-5,
        and 0 runs every iteration.
    random_state : int, RandomState or None
        A number is the command line's `--seed`.
    n_jobs : int, optional
        Threads; by default one per core. It never changes the result.

    Attributes
    ----------
    cluster_centers_ : ndarray of shape (n_clusters, n_features)
        In the units and category names of `X`.
    labels_ : ndarray of shape (n_samples,)
        Each row's cluster of largest membership. `predict_proba` gives the memberships.
    m_ : float
    objective_ : float
        `sum(u**m * distance**2)` among the scaled columns.
    n_iter_ : int
    converged_ : bool
    n_features_in_, feature_names_in_
    """

    _method = "fcm"


class FuzzyKohonen(_Fuzzy):
    """The fuzzy Kohonen clustering network: `FuzzyCMeans` whose m falls over `max_iter` (100)."""

    _method = "fkcn"


class GustafsonKessel(_Fuzzy):
    """Ellipsoids of equal volume, with the parameters of `FuzzyCMeans`.

    `covariances_` holds each cluster's fuzzy covariance among the scaled columns.
    """

    _method = "gk"


class GathGeva(_Fuzzy):
    """Ellipsoids of any volume and size, with the parameters of `FuzzyCMeans`.

    `covariances_` holds each cluster's fuzzy covariance among the scaled columns.
    """

    _method = "gg"


class PossibilisticCMeans(_Fuzzy):
    """`FuzzyCMeans` whose memberships say how typical a row is, and need not add up to one."""

    _method = "pcm"


@dataclass(eq=False, repr=False, kw_only=True)
class NoiseClustering(_Fuzzy):
    """`FuzzyCMeans` with one more cluster, labelled −1, for rows far from all centres.

    Parameters
    ----------
    noise_distance : float, optional
        That cluster's distance from every row, among the scaled columns. The default is the root
        mean square distance between the rows and the centres of fuzzy c-means.
    """

    _method = "nc"

    noise_distance: float | None = None


class GeneralizedNoiseClustering(_Fuzzy):
    """`NoiseClustering` with a noise distance for each cluster and row."""

    _method = "gnc"


class FastGeneralizedNoiseClustering(_Fuzzy):
    """`GeneralizedNoiseClustering` that needs no run of fuzzy c-means to set its scales."""

    _method = "fgnc"


@dataclass(eq=False, repr=False, kw_only=True)
class MahalanobisFuzzyCMeans(_Fuzzy):
    """`FuzzyCMeans` by Mahalanobis distance, with one covariance for all and m = 1.25 by default.

    Parameters
    ----------
    feature_weights : array of shape (n_features,), optional
        A positive factor for each column.
    """

    _method = "mfcm"

    feature_weights: ArrayLike | None = None


@dataclass(eq=False, repr=False, kw_only=True)
class JeffreysFuzzyCMeans(_Fuzzy):
    """`FuzzyCMeans` by Jeffreys divergence on positive values, with learnt `feature_weights_`.

    By default its columns are not scaled.

    Parameters
    ----------
    weight_search : {"exact", "genetic"}
        The weights' optimum in closed form, or the published search for it.
    shift : bool
        Shift a column that is not positive, instead of refusing it.
    """

    _method = "jwfcm"

    weight_search: str = "exact"
    shift: bool = False


class KMeans(_Iterative):
    """Lloyd's k-means, with the parameters of `FuzzyCMeans` but for m."""

    _method = "kmeans"


class DivisiveClustering(_Seeded):
    """Splits the widest cluster by 2-means until there are `n_clusters`.

    A new row takes the cluster of its nearest training row.
    """

    _method = "divisive"


class DensityPeaks(Clusterer):
    """Density peaks (Rodriguez and Laio 2014): clusters of any shape, in quadratic time.

    A new row takes the cluster of its nearest training row.
    """

    _method = "dpc"


@dataclass(eq=False, repr=False, kw_only=True)
class AgglomerativeClustering(Clusterer):
    """Merges the closest clusters, from single rows up, in quadratic time.

    A new row takes the cluster of its nearest training row.

    Parameters
    ----------
    linkage : {"ward", "average", "complete", "single"}

    Attributes
    ----------
    linkage_matrix_ : ndarray of shape (n_samples - 1, 4)
        The merges, as SciPy's `dendrogram` and `fcluster` take them.
    """

    _method = "agglomerative"

    linkage: str = "ward"
