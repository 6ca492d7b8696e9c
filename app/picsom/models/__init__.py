"""Pretrained networks. The engines that run them are imported only when one is used."""

import numpy as np

from picsom.models.network import Network
from picsom.models.runtime import ModelError, Runtime
from picsom.models.source import SOURCES

__all__ = ["REVISIONS", "ModelError", "Network", "Runtime", "load", "prepare"]

REVISIONS = {name: f"{source.repository}@{source.revision}" for name, source in SOURCES.items()}


def prepare(name: str, runtime: Runtime) -> None:
    """Fetch a network, and build or compile what runs it, so that workers find all of that cached."""
    load(name, runtime).embed(np.zeros((1, 1, 3), np.uint8), patches=1)


def load(name: str, runtime: Runtime) -> Network:
    return Network(name, runtime)
