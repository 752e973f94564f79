"""CuTe DSL's launches are made by machine code that calls NVIDIA's runtime, so they cannot be had."""

from __future__ import annotations

from ...no_gpu.stand_ins import returning
from ...simulation.simulator import Simulator
from . import internals


def install(simulator: Simulator) -> None:
    internals.watch_calls(returning(None), lambda *_: simulator.refuse("CuTe DSL"))
