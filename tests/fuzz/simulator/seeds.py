"""Writes the PTX of the simulator's tests into a folder, for the fuzzer to start from."""

import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[2] / "debugger/simulator"))
from record_hopper import CASES
from test_findings import FAULTY, ODD

folder = Path(sys.argv[1])
folder.mkdir(parents=True, exist_ok=True)
for number, case in enumerate([*CASES.values(), *(row[0] for row in FAULTY), *ODD]):
    (folder / f"{number}.ptx").write_text(case.ptx)
