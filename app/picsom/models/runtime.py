"""Where networks come from and what they run on."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from picsom.errors import PicsomError

Device = Literal["cpu", "cuda", "auto"]
Engine = Literal["x86", "int8", "float16", "float32"]
"""What runs a transformer's blocks: our own 8-bit kernels, or ONNX Runtime at one of three precisions."""
Watch = Callable[[int, int | None], None]
"""Is told how many of a download's bytes have arrived, and how many there are. It interrupts by raising."""


class ModelError(PicsomError):
    """A network cannot be fetched, read or run here."""


@dataclass(frozen=True)
class Runtime:
    folder: Path | None = None
    """Read the models from here instead of the hub: one folder for each, named as its repository is."""
    threads: int = 1
    device: Device = "cpu"
    """`auto` takes a GPU when ONNX Runtime can run on one."""
    engine: Engine | None = None
    """By default the fastest for the device."""
