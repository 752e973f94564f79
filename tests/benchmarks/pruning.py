"""On a GPU: what a list that was pruned with no run keeps, and saves an autotuner. python pruning.py TILESCOPE"""

import json
import sys
import tempfile
from pathlib import Path

from sweep import GEMM, OVER, SPACE, timed

TRITON_GEMM = Path(__file__).resolve().parents[1] / "data/sweep/triton_gemm.py"

TILELANG = """
import runpy, sys, time, tilelang
kernel = runpy.run_path(sys.argv[1])["gemm_relu"]
exec(sys.argv[2])
start = time.perf_counter()
tilelang.autotune(configs=configs)(kernel)(4096, 4096, 1024)
print(time.perf_counter() - start)
"""
TRITON = """
import runpy, sys, time, torch, triton
script = runpy.run_path(sys.argv[1])
exec(sys.argv[2])
script["gemm"].configs = configs
a, b = torch.randn(2, 4096, 4096, device="cuda", dtype=torch.float16)
start = time.perf_counter()
script["multiply"](a, b)
print(time.perf_counter() - start)
"""


def measure(program, script, over, tuner, spell):
    with tempfile.TemporaryDirectory() as folder:
        words = program, "sweep", script, "--python", sys.executable, *over
        sweeping, printed = timed(*words, "--json", XDG_CACHE_HOME=folder)
        kept = [each["kept"] for each in json.loads(printed)["variants"]]
        listed = timed(*words, "--format", "autotune", XDG_CACHE_HOME=folder)[1]
        timing, printed = timed(*words, "--json", "--on", "gpu", XDG_CACHE_HOME=folder)
        variants = json.loads(printed)["variants"]
        everything = f"configs = [{', '.join(spell(each['arguments']) for each in variants)}]"
        tunings = []
        for number, configurations in enumerate((everything, listed)):
            caches = {name: f"{folder}/{name}{number}" for name in ("TILELANG_CACHE_DIR", "TRITON_CACHE_DIR")}
            tunings.append(float(timed(sys.executable, "-c", tuner, script, configurations, **caches)[1].split()[-1]))
    fastest = min(each["seconds"] for each in variants if each["seconds"])
    fastest_kept = min(each["seconds"] for each, is_kept in zip(variants, kept) if is_kept)
    gpu = next(filter(None, (each["gpu"] for each in variants)))
    print(
        f"{script.name} on {gpu}: {sum(kept)} of {len(kept)} kept, in "
        f"{sweeping:.1f} s. The fastest takes {fastest * 1e6:.1f} µs, and the fastest kept {fastest_kept * 1e6:.1f}. "
        f"Tuning takes {tunings[1]:.1f} s for {tunings[0]:.1f}, which saves {1 - tunings[1] / tunings[0]:.0%}. "
        f"Checking and timing all with --on gpu takes {timing:.1f} s",
        flush=True,
    )


def spell_for_triton(given):
    tiles = {name: int(given[name]) for name in ("BM", "BN", "BK")}
    return f"triton.Config({tiles}, num_warps={given['num_warps']}, num_stages={given['num_stages']})"


if __name__ == "__main__":
    measure(
        sys.argv[1], GEMM, ["--over", OVER], TILELANG, lambda given: str({name: int(given[name]) for name in SPACE})
    )
    measure(sys.argv[1], TRITON_GEMM, [], TRITON, spell_for_triton)
