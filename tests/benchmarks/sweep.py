"""A sweep of the GEMM example against TileLang's own compile of the same configurations: python sweep.py TILESCOPE"""

import itertools
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

GEMM = Path(__file__).resolve().parents[2] / "examples/gemm.py"
SPACE = {"bm": (32, 64, 128, 256), "bn": (64, 128, 256), "bk": (32, 64), "stages": (2, 3)}
CONFIGURATIONS = [dict(zip(SPACE, values)) for values in itertools.product(*SPACE.values())]
OVER = " ".join(f"{name}={','.join(map(str, values))}" for name, values in SPACE.items())

TILELANG = """
import json, os, runpy, sys
kernel = runpy.run_path(sys.argv[1])["gemm_relu"]
kernel.target = {"kind": "cuda", "arch": sys.argv[2]}
configurations = [dict(M=4096, N=4096, K=1024, **each) for each in json.loads(sys.argv[3])]
assert all(kernel.par_compile(configurations, num_workers=len(os.sched_getaffinity(0))))
"""


def timed(*command, **variables):
    """The seconds that it takes, and what it prints."""
    start = time.perf_counter()
    done = subprocess.run(command, env={**os.environ, **variables}, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout[-3000:] + done.stderr[-3000:]
    return time.perf_counter() - start, done.stdout


def main(program, *targets):
    for target in targets or ("sm_80", "sm_90a"):
        with tempfile.TemporaryDirectory() as folder:
            common = GEMM, "--json", "--python", sys.executable, "--target", target
            ours, printed = timed(program, "sweep", *common, "--over", OVER, XDG_CACHE_HOME=folder)
            again, _ = timed(program, "sweep", *common, "--over", OVER, XDG_CACHE_HOME=folder)
            words = sys.executable, "-c", TILELANG, GEMM, target, json.dumps(CONFIGURATIONS)
            theirs, _ = timed(*words, TILELANG_CACHE_DIR=f"{folder}/tilelang")
            variants = json.loads(printed)["variants"]
            compiled = [each for each in variants if each["status"] == "compiled"]
            for variant in compiled[::16]:
                given = " ".join(f"{name}={variant['arguments'][name]}" for name in SPACE)
                _, report = timed(program, "inspect", *common, "--no-cache", "--set", given)
                assert json.loads(report)["kernels"][0]["launches"] == variant["launches"], given
        print(
            f"Sweep of {len(variants)} for {target}, {len(compiled)} compiled: {ours:.1f} s, against TileLang's "
            f"{theirs:.1f} s ({ours / theirs:.2f}x). A repeat: {again:.2f} s"
        )


if __name__ == "__main__":
    main(*sys.argv[1:])
