"""`tilescope run` itself: its statuses, its report and its options."""

import json
import os
import signal

import pytest
from running import DATA, command, lines_with, run

PROGRAM = DATA / "choices.cu"


def test_a_sound_program_prints_and_passes(user):
    result, report = run(user, PROGRAM, "print")
    assert (result.returncode, result.stdout) == (0, "thread 133 16.5\n" * 3)
    assert (report["version"], report["on"], report["diagnostics"]) == (1, "simulator", [])
    assert [(each["kernel"], each["line"], each["status"]) for each in report["launches"]] == [("act", 9, "ran")] * 3


def test_repeats_collapse_and_an_error_fails_a_script_that_succeeds(user):
    result, report = run(user, PROGRAM, "outside")
    assert (result.returncode, report["script_exit_code"]) == (1, 0)
    (found,) = report["diagnostics"]
    assert ([found["line"]], found["code"], found["kind"]) == (
        lines_with(PROGRAM, "past the"),
        "RN001",
        "out-of-bounds",
    )
    assert f"choices.cu:{found['line']}:9: error RN001: Out of bounds: thread 31 of block 3" in result.stderr


@pytest.mark.parametrize(
    ("arguments", "status", "codes"),
    [
        ([PROGRAM, "suppressed"], 0, []),
        (["--ignore", "RN001", PROGRAM, "outside"], 0, []),
        ([PROGRAM, "fails"], 1, []),
        ([PROGRAM, "asserts"], 1, ["RN009"]),
        (["--blocks", "0-2", PROGRAM, "outside"], 3, ["RN010"]),
        (["--blocks", "3", PROGRAM, "outside"], 1, ["RN001", "RN010"]),
        (["--blocks", "99", PROGRAM, "outside"], 1, ["RN001", "RN010"]),
        (["--blocks", "0-99", PROGRAM, "print"], 0, []),
    ],
)
def test_the_status(user, arguments, status, codes):
    result, report = run(user, *arguments)
    assert (result.returncode, [each["code"] for each in report["diagnostics"]]) == (status, codes)


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["--blocks", "3-1", PROGRAM], "not a list of blocks"),
        (["--target", "gfx942", PROGRAM], "NVIDIA"),
        (["--on", "gpu", PROGRAM], "no GPU"),
        (["--report", PROGRAM, PROGRAM], "choices.cu"),
        (["missing.py"], "There is no script"),
    ],
)
def test_wrong_usage(user, arguments, words):
    result = user.run(*command(user, *arguments))
    assert result.returncode == 2
    assert words in result.stderr
    assert not (user.home / "report.json").exists()


def test_a_script_gets_its_arguments_and_its_projects_settings(user):
    folder = user.home / "a project; $HOME"
    (folder / "src/own").mkdir(parents=True)
    (folder / "src/own/__init__.py").write_text("")
    (folder / "tilescope.toml").write_text('env = { CHOSEN = "yes" }')
    (folder / "-s.py").write_text("import os, sys, own\nprint(sys.argv[1:], os.environ['CHOSEN'])")
    result, _ = run(user, folder / "-s.py", "--report", "-m", "$x")
    assert (result.returncode, result.stdout) == (0, "['--report', '-m', '$x'] yes\n")
    assert "No launch reached the simulator, so nothing was checked" in result.stderr


@pytest.mark.parametrize(
    ("receiver", "number"),
    [("both", signal.SIGINT), ("tilescope", signal.SIGINT), ("tilescope", signal.SIGTERM), ("script", signal.SIGTERM)],
)
def test_a_launch_that_is_too_large_says_so_and_keeps_its_findings_when_stopped(user, receiver, number):
    process = user.start(*command(user, PROGRAM, "endless"))
    assert "has run 0 of its 4,096 blocks" in process.stderr.readline()
    for pid in user.processes():
        if receiver in ("both", "tilescope" if pid == process.pid else "script"):
            os.kill(pid, number)
    process.communicate(timeout=60)
    report = json.loads((user.home / "report.json").read_text())
    assert process.returncode == report["exit_code"] == 1
    assert [each["status"] for each in report["launches"]] == ["incomplete"]
    assert [each["code"] for each in report["diagnostics"]] == ["RN001", "RN010"]
    assert user.processes() == {}
