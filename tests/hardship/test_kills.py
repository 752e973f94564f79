"""Whichever process of a compile is killed, and whenever, the others end and the next compile is whole."""

import json
import random
import signal
import time

import pytest


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


@pytest.mark.parametrize(
    ("victim", "number"),
    [
        *[(victim, signal.SIGKILL) for victim in ("tilescope", "server", "worker", "nvcc")],
        ("tilescope", signal.SIGINT),
        ("tilescope", signal.SIGTERM),
        ("both", signal.SIGKILL),
    ],
)
def test_a_compiler_that_would_never_end_is_not_left_behind(user, victim, number):
    nvcc, pids = user.home / "packages/nvidia/cu13/bin/nvcc", user.home / "pids"
    nvcc.parent.mkdir(parents=True)
    nvcc.write_text(f"#!/bin/sh\ncase \"$*\" in *-E\\ *) exit 1;; esac\nsleep 600 &\necho $$ >>'{pids}'\nwait\n")
    nvcc.chmod(0o755)
    user.environment["PYTHONPATH"] = str(user.home / "packages")
    pids.touch()
    (user.home / "config/tilescope").mkdir()
    (user.home / "config/tilescope/settings.ini").write_text(f"[compile]\nwritable={pids}\n")
    command = user.start(*user.inspection())
    wait_until(pids.read_text)

    parents, compiler = user.processes(), int(pids.read_text())
    worker = parents[compiler]
    victims = {"tilescope": [command.pid], "server": [parents[worker]], "worker": [worker], "nvcc": [compiler]}
    for pid in victims.get(victim, [parents[worker], command.pid]):
        user.kill(pid, number)
    output, _ = command.communicate(timeout=60)
    wait_until(lambda: not user.processes())
    if victim in ("server", "worker", "nvcc"):
        assert command.returncode == 1
        assert "TS008" in [each["code"] for each in json.loads(output)["diagnostics"]]
    if victim != "both":
        assert not list((user.home / "tmp").iterdir())


def test_kills_at_seeded_moments_leave_a_sound_cache(user):
    began = time.monotonic()
    expected = user.run(*user.inspection("--no-cache"))
    length = time.monotonic() - began
    assert expected.returncode == 0

    chance = random.Random(7)
    for _ in range(10):
        for entry in user.home.glob("cache/tilescope/compiles/*"):
            entry.unlink()
        command = user.start(*user.inspection())
        time.sleep(chance.random() * length)
        victim = chance.choice(sorted(user.processes()) or [command.pid])
        user.kill(victim)
        output, _ = command.communicate(timeout=240)
        wait_until(lambda: not user.processes())
        if victim != command.pid:
            assert command.returncode in (0, 1)
            assert json.loads(output)["kernels"]
        assert user.run(*user.inspection()).stdout == expected.stdout
