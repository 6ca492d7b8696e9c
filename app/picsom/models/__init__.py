"""Pretrained networks on ONNX Runtime, which is imported only when one is prepared or loaded."""

from picsom.models.network import Network
from picsom.models.runtime import ModelError, Runtime
from picsom.models.source import SOURCES
from picsom.models.towers import graph_file

__all__ = ["REVISIONS", "ModelError", "Network", "Runtime", "load", "prepare"]

REVISIONS = {name: f"{source.repository}@{source.revision}" for name, source in SOURCES.items()}


def prepare(name: str, runtime: Runtime) -> None:
    """Fetch a network and build its graph, unless that is done: then it uses no network."""
    graph_file(name, "image", runtime)


def load(name: str, runtime: Runtime) -> Network:
    return Network(name, runtime)
