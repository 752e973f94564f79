"""Every command takes the interpreter and the variables that the project's file names, and the CUDA tools there."""

import json
import os
import venv

import pytest

from tests.app.dap.debug_client import Client
from tests.conftest import ROOT
from tests.gpu.machines import write_program


@pytest.fixture
def own(user):
    """The project's environment, under a name that no other rule finds."""
    venv.create(user.home / "kernels-env", symlinks=True)
    (user.home / "tilescope.toml").write_text('python = "kernels-env"\n[env]\nPLACE = "in"\n')
    (user.home / "script.py").write_text("import os, sys\nprint(os.environ['PLACE'], sys.prefix)\n")
    return user.home / "kernels-env"


def test_doctor_examines_it_once_the_project_is_trusted(user, own):
    ncu, debugger = (write_program(own / "bin" / name, "") for name in ("ncu", "cuda-gdb"))
    sanitizer = write_program(user.home / "bin/compute-sanitizer", "")
    with (user.home / "tilescope.toml").open("a") as file:
        file.write(f"CUDA_HOME = {json.dumps(str(user.home))}\n")
    user.environment["PATH"] = os.defpath
    table, _, advice = user.run("doctor").stdout.partition("\n\n")
    assert str(own) not in table and f"{own}/bin/python was not started" in advice

    assert user.run("trust", user.home).returncode == 0
    said = user.run("doctor").stdout
    assert "was not started" not in said
    for program in (own / "bin/python", ncu, debugger, sanitizer):
        assert str(program) in said


def test_run_takes_it(user, own):
    assert f"in {own}\n" in user.run("run", "--on", "simulator", "script.py").stdout


def test_debug_takes_it_and_the_debugger_beside_it(user, own):
    write_program(own / "bin/cuda-gdb", f'exec "{ROOT}/.venv/tools/bin/gdb" -batch -ex run "$@"')
    user.environment["PATH"] = os.defpath
    assert f"in {own}\n" in user.run("debug", "script.py").stdout


def test_the_adapter_takes_it(user, own):
    with Client(user.home, user.home / "script.py") as client:
        client.ask("configurationDone")
        client.ask("launch", program=client.script, noDebug=True)
        assert client.wait() == 0 and f"in {own}\n" in client.printed
