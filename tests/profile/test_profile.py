"""`tilescope profile`: its table, its bound and its samples. The expected numbers are worked out on paper."""

import json
import sys
from pathlib import Path

import pytest

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "runs"))
from running import ROOT, command, lines_with

DATA = ROOT / "tests/data/profile"
SCRIPT, PROGRAM = DATA / "sampled.py", DATA / "long.cu"


def profile(user, *arguments):
    result = user.run("profile", *command(user, *arguments)[1:])
    return result, json.loads((user.home / "report.json").read_text())


def row_of(launch, path, text):
    (row,) = [each for each in launch["lines"] if [each["line"]] == lines_with(path, text)]
    return row


def test_each_line_the_intensity_the_bound_and_a_footprint(user):
    result, report = profile(user, "--on", "simulator", "--target", "A100", SCRIPT)
    assert result.returncode == 0, result.stderr
    double, column = report["launches"]
    elements = 256 * 256
    moved = row_of(double, SCRIPT, "tl.store(y")
    assert (moved["global_bytes"], moved["sectors"], moved["flops"]) == (8 * elements, 8 * elements // 32, 0)
    assert (row_of(double, SCRIPT, "tile + tile")["flops"], moved["time_share"]) == (elements, None)
    assert (double["sample"], double["distinct_bytes"], double["arithmetic_intensity"]) == (None, 8 * elements, 1 / 8)
    assert double["bound"] == {"gpu": "NVIDIA A100", "seconds": 8 * elements / 2039e9, "limited_by": "memory"}
    assert row_of(column, SCRIPT, "tl.store(z")["excess_sectors"] == 256 - 32

    (printed,) = [line for line in result.stdout.splitlines() if f"sampled.py:{moved['line']}:" in line]
    assert printed.split()[2:9] == ["-", "-", "524,288", "16,384", "-", "-", "tl.store(y"]
    assert "Bound on NVIDIA A100: at least 257 ns, at its peak of 2,039 GB/s of memory." in result.stdout
    assert "block (0, 0, 0) reads x[0:32, 0:32] and writes y[0:32, 0:32]." in result.stdout
    assert "block (0, 0, 0) reads y[:, 0] and writes z[:]." in result.stdout


def test_after_a_sample_nothing_is_called_right_or_wrong(user):
    result, report = profile(user, "--sample", "4", SCRIPT)
    double, column = report["launches"]
    assert (double["sample"], double["distinct_bytes"]) == ({"blocks": 4, "of": 64}, 8 * 256 * 256)
    assert row_of(double, SCRIPT, "tile + tile")["flops"] == 256 * 256
    assert [(each["status"], each["after_sample"]) for each in (double, column)] == [
        ("incomplete", False),
        ("incomplete", True),
    ]
    assert (result.returncode, [each["code"] for each in report["diagnostics"]]) == (3, ["RN010"])
    assert report["mismatches"] == []
    assert "scaled from a sample of 4 of its 64 blocks" in result.stdout
    assert "no result to check" in result.stderr
    assert not any(words in result.stderr for words in ("not close", "failed", "succeeded"))


def test_a_short_launch_runs_each_block_once(user):
    result, report = profile(user, PROGRAM)
    assert (result.returncode, result.stdout.split("\n")[0]) == (0, str(100 * 2 * 3))
    assert [row_of(each, PROGRAM, "sum += 1")["flops"] for each in report["launches"]] == [100 * 32 * 3] * 2
    assert result.stdout.count("spin, grid 100") == result.stdout.count("each of 2 launches") == 1


def test_a_long_launch_is_sampled_unasked(user):
    result, report = profile(user, "--target", "H100", PROGRAM, "long")
    launch = report["launches"][-1]
    flops = 2**20 * 32 * 100_000
    assert (result.returncode, launch["sample"]) == (3, {"blocks": 8, "of": 2**20})
    assert row_of(launch, PROGRAM, "sum += 1")["flops"] == flops
    assert (launch["bound"]["limited_by"], launch["bound"]["seconds"]) == ("f32", pytest.approx(flops / 66.9e12))


def test_a_gpu_with_no_known_rates_has_no_bound(user):
    result, report = profile(user, "--target", "RTX 3060", PROGRAM)
    assert [each["bound"] for each in report["launches"]] == [None, None]
    assert "Bound" not in result.stdout


@pytest.mark.parametrize("options", [["--on", "gpu"], ["--sample", "-1"], ["--sample", "2", "--blocks", "0"]])
def test_wrong_usage(user, options):
    result = user.run("profile", *options, PROGRAM)
    assert (result.returncode, options[0] in result.stderr) == (2, True)


def test_launches_share_a_table_only_if_their_bounds_are_equal(user):
    result, _ = profile(user, DATA / "aliased.py")
    assert result.stdout.count("Bound on") == 2
    assert result.stdout.count("each of 2 launches") == 1
