"""The papers' experiments and other measurements, on any set of images with keywords."""

from picsom.evaluation.experiment import Experiment, Setup, run

__all__ = ["Experiment", "Setup", "run"]
