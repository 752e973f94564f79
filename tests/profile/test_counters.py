"""Counts and static verdicts against Nsight Compute's counters on an H100, which record_counters.py has kept."""

import json
import math
import sys
from pathlib import Path

import patterns
import pytest
from ptx_launch import simulate
from record_counters import DATA, PROGRAM, SCRIPTS

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "runs"))
from running import run

RECORDED = json.loads((DATA / "profile/counters.json").read_text())

#: Of each form, how many patterns have other bank conflicts on the GPU: docs/profiling.md says which they are.
UNEXPLAINED = {
    "ld.shared 16": 9,
    "cp.async.ca 4 both": 4,
    "cp.async.cg 16 to": 3,
    "cp.async.cg 16 from": 12,
    "cp.async.cg 16 both": 9,
    "cp.async.cg 16 with zeros": 89,
}
#: Nsight Compute sees no conflict in a `cp.async.cg` whose size is decided by the register P0, though it does in the
#: same copy with any other. In Triton's first matmul those are two instructions, of 64 warps with 4 conflicts each.
UNSEEN = {("profile/triton_kernels.py", 5, 55): 2 * 64 * 4}


def _wastes(wavefronts, ideal_wavefronts, sectors, ideal_sectors, *_):
    return wavefronts - ideal_wavefronts, sectors, sectors - ideal_sectors


@pytest.mark.parametrize("case", patterns.CASES, ids=lambda case: case.name)
def test_each_pattern_of_addresses(case):
    tallies = simulate(case, counts=True)[1].counts.groups
    both = zip(patterns.lines_of(case), RECORDED["patterns"][case.name], strict=True)
    pairs = [(tallies[line], _wastes(*row)) for at, (line, row) in enumerate(both) if not patterns.has_race(case, at)]
    assert len(pairs) > 30
    assert [(ours.sectors, ours.excess_sectors) for ours, _ in pairs] == [theirs[1:] for _, theirs in pairs]
    assert sum(ours.bank_conflicts != theirs[0] for ours, theirs in pairs) <= UNEXPLAINED.get(case.name, 0)


@pytest.mark.parametrize("files", [SCRIPTS, (PROGRAM,)], ids=["Python", "CUDA"])
def test_each_line_of_whole_kernels(user, files):
    runner = [DATA / "runs/each.py"] if len(files) > 1 else []
    result, report = run(user, "--target", "H100", *runner, *(DATA / file for file in files))
    assert (result.returncode, "failed" in result.stdout) == (0, False), result.stderr
    for file in files:
        launches = [each for each in report["launches"] if each["file"].endswith(file)]
        kernels = [each for each in RECORDED["kernels"] if each["file"] == file]
        assert len(launches) == len(kernels) >= 4
        for index, (launch, kernel) in enumerate(zip(launches, kernels)):
            ours = {
                row["line"]: (
                    row["bank_conflicts"] - UNSEEN.get((file, index, row["line"]), 0),
                    row["sectors"],
                    row["excess_sectors"],
                )
                for row in launch["lines"]
                if row["bank_conflicts"] or row["sectors"]
            }
            theirs = {int(line): _wastes(*row) for line, row in kernel["lines"].items() if any(_wastes(*row))}
            assert ours == theirs, kernel["symbol"]
            assert 0 < launch["bound"]["seconds"] < kernel["nanoseconds"] * 1e-9


@pytest.mark.parametrize("file", SCRIPTS[:2])
def test_the_static_verdicts(user, file):
    user.replay()
    result = user.run("inspect", DATA / file, "--json", "--no-listings", "--target", "H100", "--python", user.python)
    recorded = [each for each in RECORDED["kernels"] if each["file"] == file]
    for ours, theirs in zip(json.loads(result.stdout)["kernels"], recorded, strict=True):
        assert theirs["symbol"] == ours["name"] + "_kernel"
        assert {each["line"] for each in ours["accesses"]} <= set(map(int, theirs["lines"]))
        for line, (*_, degree, spread) in theirs["lines"].items():
            accesses = [each for each in ours["accesses"] if each["line"] == int(line)]
            degrees = [each["bank_conflict_degree"] for each in accesses if each["scope"] == "shared"]
            coalesced = [each["coalesced"] for each in accesses if each["scope"] == "global"]
            # A reduction and a `wgmma` have no verdict, and no conflict.
            assert max(degrees, default=1) == max(math.ceil(degree), 1), (ours["name"], line)
            assert (bool(coalesced), all(coalesced)) == (spread > 0, spread <= 1), (ours["name"], line)
