"""How long the debugger takes on the GEMM example, through the adapter: python stepping.py TILESCOPE"""

import statistics
import sys
import tempfile
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
sys.path.insert(0, str(ROOT))

from tests.app.dap.debug_client import Client  # noqa: E402

STEPS = 40


def timed(act):
    started = time.perf_counter()
    act()
    return time.perf_counter() - started


def measure(client, target):
    client.break_at(("T.gemm", "block (31,31)"))
    first = timed(lambda: client.launch(target=target))
    client.break_at()
    times = {"step": [], "reading acc": [], "step back": []}
    while len(times["step"]) < STEPS and not client.here().startswith("T.copy(acc"):
        times["step"].append(timed(lambda: client.move("next")))
        times["reading acc"].append(timed(lambda: client.children(client.scope("Tiles")["acc"])))
    times["step back"] = [timed(lambda: client.move("stepBack")) for _ in times["step"]]
    print(f"{target}: the stop in the last of 1,024 blocks comes {first:.1f} s after the start")
    for name, each in times.items():
        print(f"  {name}: median {statistics.median(each) * 1e3:.0f} ms, most {max(each) * 1e3:.0f} ms of {len(each)}")


for name in ("sm_80", "sm_90a"):
    with tempfile.TemporaryDirectory() as home, Client(home, ROOT / "examples/gemm.py", sys.argv[1]) as debugged:
        measure(debugged, name)
