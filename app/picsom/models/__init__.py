"""Pretrained networks. The engines that run them are imported only when one is used."""

from picsom.models.dinov2 import DINOV2
from picsom.models.model import Model
from picsom.models.network import Network, load, prepare
from picsom.models.runtime import ModelError, Runtime
from picsom.models.siglip import SIGLIP

__all__ = ["DINOV2", "SIGLIP", "Model", "ModelError", "Network", "Runtime", "load", "prepare"]
