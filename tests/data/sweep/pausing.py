"""Notes each tile that is launched, and stands still at 32 while there is a file `pause`."""

import time
from pathlib import Path

import torch
import triton
import triton.language as tl


@triton.jit
def double(x, TILE: tl.constexpr):
    at = tl.program_id(0) * TILE + tl.arange(0, TILE)
    tl.store(x + at, tl.load(x + at) * 2)


def grid(meta):
    with Path(__file__).with_name("tried.txt").open("a") as log:
        print(meta["TILE"], file=log)
    if meta["TILE"] == 32 and Path(__file__).with_name("pause").exists():
        Path(__file__).with_name("paused").touch()
        time.sleep(200)
    return (128 // meta["TILE"],)


if __name__ == "__main__":
    double[grid](torch.full((128,), float(Path(__file__).with_name("data.txt").read_text()), device="cuda"), 128)
