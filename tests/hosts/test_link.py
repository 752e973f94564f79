"""Reaching a host, failing to, and losing it."""

import json
import os
import pty
import signal
import subprocess
from pathlib import Path

import pytest

from tests.app.dap.debug_client import Client
from tests.conftest import BINARY
from tests.hosts.conftest import ODD, until, write_program

WORDS = [ODD, "", "two\nlines", "back\\slash", "`id`", "*", "-x", "名"]
LINGERING = """
import signal, subprocess
signal.signal(signal.SIGTERM, signal.SIG_IGN)
subprocess.Popen(["sleep", "987"], start_new_session=True).wait()
"""
SLOW_KERNEL = """
import subprocess
import triton
import triton.language as tl

WIDTH = tl.constexpr(subprocess.call(["sleep", "987"]) + 32)

# <typecheck> x=MockTensor((64,), dtype="float32"), grid=(1,)
@triton.jit
def fill(x):
    tl.store(x + tl.arange(0, WIDTH), 1.0)
"""


def refusal(far, *options):
    result = far.user.run("run", *(options or ("--on", "far")), far.write("script.py", "print('it ran')"))
    assert (result.returncode, result.stdout) == (2, ""), result.stderr
    return result.stderr


def link_of(far, tilescope):
    (link,) = (pid for pid, parent in {**far.user.processes(), **far.processes()}.items() if parent == tilescope.pid)
    return link


def test_words_stay_text_and_the_streams_and_the_status_come_through(reached):
    far = reached
    noise = (
        """echo Welcome; echo '{"type": "motd"}'; printf 'no line break'; echo 'quota: 90%' >&2; touch ~/greeted\n"""
    )
    (far.home / ".bashrc").write_text(noise)
    login = ["sh", "-c", '. ~/.bashrc; exec "$0"']
    far.define(
        ["ssh", "gpu1", ". ~/.bashrc;"]
        if "gpu1" in (far.project / "tilescope.toml").read_text()
        else [*far.plain_prefix(), *login]
    )
    far.user.environment["MY_TOKEN"] = "secret"
    script = far.write(
        "script.py",
        "import json, os, sys\n"
        "print(json.dumps([sys.argv, os.getcwd(), os.getenv('GIVEN'), os.getenv('MY_TOKEN'), sys.stdin.read()]))\n"
        "print(open(sys.argv[-1].partition('=')[2]).name.count('tilescope-host'), file=sys.stderr)\n"
        "sys.exit(5)\n",
    )
    arguments = [str(script), *WORDS, f"--config={far.project}/tilescope.toml"]
    command = [BINARY, "run", "--on", "far", "--env", f"GIVEN={ODD}", *arguments]
    typed = "x" * 300_000
    options = {"cwd": far.project, "env": far.user.environment, "capture_output": True, "text": True, "timeout": 240}
    result = subprocess.run(command, input=typed, check=False, **options)
    assert json.loads(result.stdout) == [arguments, str(far.project), ODD, None, typed]
    assert (result.returncode, result.stderr.split("\n")[0]) == (1, "1")
    assert "status 5" in result.stderr
    assert (far.home / "greeted").exists()


def test_an_address_needs_no_settings_and_one_login_serves_all(far, sshd):
    result = far.user.run("doctor", "--on", "ssh://gpu1", "--python", "/usr/bin/python3")
    assert result.returncode == 0, result.stderr
    assert "/usr/bin/python3" in result.stdout
    assert f"ssh://gpu1:{far.home}/cache/tilescope-host/" in result.stdout
    assert sshd.logins() == 1


def test_doctor_finds_the_hosts_cuda_tools(far):
    programs = [write_program(far.home / "bin" / name, "") for name in ("cuda-gdb", "ncu", "compute-sanitizer")]
    far.define(python="/usr/bin/python3")
    command = [BINARY, "doctor", "--on", "far"]
    said = subprocess.check_output(command, cwd=far.project, env=far.user.environment, text=True, timeout=240)
    assert [program for program in programs if str(program) not in said] == []


@pytest.mark.parametrize("place", ["far", "ssh://gpu1"])
def test_an_unknown_key_is_not_accepted(far, sshd, place):
    (sshd.folder / "known_hosts").write_text("")
    said = refusal(far, "--on", place)
    assert "Host key verification failed" in said
    assert "gpu1 true` in a terminal" in said
    assert ((sshd.folder / "known_hosts").read_text(), sshd.logins()) == ("", 0)


def test_the_users_askpass_is_asked_about_an_unknown_key(far, sshd):
    (sshd.folder / "known_hosts").write_text("")
    askpass = write_program(far.user.home / "askpass", f'echo "$1" >{far.user.home}/asked; echo yes')
    far.user.environment.update(SSH_ASKPASS=str(askpass), SSH_ASKPASS_REQUIRE="force")
    result = far.user.run("run", "--on", "ssh://gpu1", far.write("script.py", "print('it ran')"))
    assert result.stdout == "it ran\n", result.stderr
    assert "fingerprint" in (far.user.home / "asked").read_text()


@pytest.mark.parametrize(
    ("place", "words"),
    [
        ("ssh://-oProxyCommand=false", "is not ssh://[USER@]NAME"),
        ("ssh://-me@gpu1", "is not ssh://[USER@]NAME"),
        ("ssh://gpu1 -x", "is not ssh://[USER@]NAME"),
        ("-far", "No host is named '-far'"),
        ("fra", "The hosts are: far"),
    ],
)
def test_a_wrong_name_starts_nothing(far, place, words):
    write_program(far.user.home / "bin/ssh", f"touch {far.home}/started")
    far.user.environment["PATH"] = f"{far.user.home}/bin:{os.environ['PATH']}"
    assert words in refusal(far, f"--on={place}")
    assert not (far.home / "started").exists()


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ('[hosts.far]\ncommand = "ssh gpu1"', "tilescope.toml:2: command must be a list"),
        ('[hosts.far]\npython = "python3"', "tilescope.toml:1: hosts.far needs a command"),
        ('[hosts.far]\ncomand = ["env"]', "the nearest is command"),
        ('[hosts.-far]\ncommand = ["env"]', "nor begin with -"),
        ('[hosts.far]\ncommand = ["env"]\npython = "-i"', "may begin with -"),
        ('[hosts.far]\ncommand = ["no-such-prefix"]', "Cannot start no-such-prefix"),
        ('[hosts.far]\ncommand = ["sh", "-c", "echo queue is full >&2; exit 3"]', "status 3: queue is full"),
        ('[hosts.far]\ncommand = ["sh", "-c", "true | $0"]', "ended without reading its input"),
        ('[hosts.far]\ncommand = ["env"]\npython = "/no/such/python"', "far has no Python at /no/such/python"),
        ('[hosts.far]\ncommand = ["env"]\npython = "false"', "far has no Python at false"),
        ('[hosts.far]\ncommand = ["env"]\npython = "/bin/false"', "/bin/false does not work on far"),
    ],
)
def test_wrong_settings_are_explained(far, settings, words):
    far.write("tilescope.toml", settings)
    assert words in refusal(far)


def test_an_old_python_and_a_terminal_are_explained(far, sshd):
    far.define(["ssh", "-tt", "gpu1"])
    assert "Take out -t" in refusal(far)
    (far.home / "sitecustomize.py").write_text("import sys; sys.version_info = (3, 8, 10)")
    far.define([*far.plain_prefix(), f"PYTHONPATH={far.home}"], "/usr/bin/python3")
    assert "/usr/bin/python3 is Python 3.8, and 3.9 or later is needed" in refusal(far)


def test_the_users_own_host_comes_before_a_projects(far):
    own = Path(far.user.environment["XDG_CONFIG_HOME"], "tilescope/tilescope.toml")
    own.parent.mkdir()
    (far.project / "tilescope.toml").rename(own)
    far.define(["false"])
    assert far.script("import os; print(os.environ['HOME'])").stdout == f"{far.home}\n"


def test_a_host_that_cannot_load_the_simulator_says_why(far):
    (far.home / "libgcc_s.so.1").write_text("not a library of this system" * 10)
    far.define([*far.plain_prefix(), f"LD_LIBRARY_PATH={far.home}"])
    said = refusal(far)
    assert "cannot load the simulator" in said
    assert "libgcc_s.so.1: invalid ELF header" in said


def test_a_full_disk_is_explained_and_leaves_no_half_file(far):
    far.write("weights.txt", "0123456789" * 30_000)
    far.define([*far.plain_prefix(), "prlimit", "--fsize=100000"])
    said = refusal(far)
    assert f"could not be copied to far: {far.project}/weights.txt: File too large" in said
    assert not [path for path in far.home.rglob("*") if path.is_file() and path.stat().st_size > 90_000]
    far.define()
    assert far.script("print(len(open(__file__[:-9] + 'weights.txt').read()))").stdout == "300000\n"


@pytest.mark.parametrize("work", ["run", "inspect"])
def test_a_cut_link_ends_the_processes_and_says_how_to_go_on(reached, work):
    far = reached
    text = LINGERING if work == "run" else SLOW_KERNEL
    script = far.write("script.py", text)
    tilescope = far.user.start(work, "--on", "far", script)
    until(lambda: "sleep 987" in far.commands() or tilescope.poll() is not None)
    far.kill(link_of(far, tilescope))
    said = "".join(tilescope.communicate(timeout=240))
    assert tilescope.returncode == (1 if work == "run" else 2), said
    assert "The link to far was lost" in said
    assert "repeat the command" in said
    until(far.is_left_clean)
    assert script.read_text() == text
    assert far.script("print('again')").stdout == "again\n"


@pytest.mark.parametrize("debugger", [{}, {"cudaGdbPath": "gdb"}], ids=["simulator", "gdb"])
def test_a_cut_link_ends_a_debugged_run(far, debugger):
    script = far.write("script.py", "import os; os.system('sleep 987')")
    with Client(far.user.home, script) as client:
        client.ask("configurationDone")
        client.ask("launch", program=str(script), on="far", **debugger)
        until(lambda: "sleep 987" in far.commands())
        (link,) = (pid for pid, parent in far.processes().items() if parent not in far.processes())
        far.kill(link)
        assert "The link to far was lost" in client.wait_for_end()
        until(far.is_left_clean)
        script.write_text("")
        client.ask("restart")
        assert client.wait() == 0


def test_a_link_that_falls_silent_is_given_up_at_both_ends(far, sshd):
    settings = Path(far.user.environment["XDG_CONFIG_HOME"], "tilescope/settings.ini")
    settings.parent.mkdir()
    settings.write_text("[hosts]\npatience=3\n")
    tilescope = far.user.start("run", "--on", "far", far.write("script.py", "import os; os.system('sleep 987')"))
    until(lambda: "sleep 987" in far.commands())
    agent = next(pid for pid, parent in far.processes().items() if parent not in far.processes())
    session = far.processes()[agent]
    far.kill(session, signal.SIGSTOP)  # sshd's side of it, which now passes nothing and closes nothing
    try:
        assert "nothing came from it for 3 s" in tilescope.communicate(timeout=240)[1]
        until(lambda: "sleep 987" not in far.commands())
    finally:
        far.kill(session)


@pytest.mark.parametrize("victim", ["tilescope", "agent"])
def test_nothing_outlives_a_kill(far, victim):
    tilescope = far.user.start("run", "--on", "far", far.write("script.py", "import os; os.system('setsid sleep 987')"))
    until(lambda: "sleep 987" in far.commands())
    link = link_of(far, tilescope)
    (agent,) = (pid for pid, parent in far.processes().items() if parent == link)
    far.kill(agent if victim == "agent" else tilescope.pid)
    tilescope.communicate(timeout=240)
    assert until(lambda: not far.processes())


def test_an_interrupt_is_for_the_script(far):
    text = (
        "import time\ntry:\n    print('ready')\n    time.sleep(987)\nexcept KeyboardInterrupt:\n    print('caught')\n"
    )
    tilescope = far.user.start("run", "--on", "far", far.write("script.py", text))
    assert tilescope.stdout.readline() == "ready\n"
    tilescope.send_signal(signal.SIGINT)
    assert (tilescope.communicate(timeout=240)[0], tilescope.returncode) == ("caught\n", 0)


def test_a_terminal_here_is_a_terminal_there(far):
    script = far.write("script.py", "import sys\nprint('hello,', input('name? '), sys.stdout.isatty())\n")
    ours, theirs = pty.openpty()
    command = ["setsid", "--ctty", "--wait", BINARY, "run", "--on", "far", script]
    tilescope = subprocess.Popen(command, env=far.user.environment, stdin=theirs, stdout=theirs, stderr=theirs)
    seen = b""
    for awaited, typed in ((b"name? ", b"you\n"), (b"True\r\n", b"")):
        while awaited not in seen and b"tilescope:" not in seen:
            seen += os.read(ours, 1000)
        os.write(ours, typed)
    assert seen.startswith(b"name? you\r\nhello, you True\r\n")
    assert tilescope.wait(240) == 0
    assert "-echo " not in subprocess.check_output(["stty", "-a"], stdin=theirs, text=True)
    os.close(ours)
    os.close(theirs)
