"""Tools to judge an operator by, from chapter 5 of the thesis. Patches are (count, *taps)."""

from napari_cosparse.judging.figures import Figures, figures, generalisation_bound, recovery_error
from napari_cosparse.judging.pursuit import greedy_pursuit
from napari_cosparse.judging.signals import cosparse_signals, divergence, projected
from napari_cosparse.judging.transforms import transforms
from napari_cosparse.learning.training_set import sample_patches

__all__ = [
    "Figures",
    "cosparse_signals",
    "divergence",
    "figures",
    "generalisation_bound",
    "greedy_pursuit",
    "projected",
    "recovery_error",
    "sample_patches",
    "transforms",
]
