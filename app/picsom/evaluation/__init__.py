"""The papers' experiments and other measurements, on any set of pictures with keywords."""

from picsom.evaluation.experiment import Experiment, Setup, run

__all__ = ["Experiment", "Setup", "run"]
