"""Compiles and dry runs change none of the user's files, reach no network, and keep no secret."""

import socket
import stat
import sys

import pytest

from scripts import HEAD, KERNEL, check, inspect, problems, script, size, size_in, write

CHANGES = [
    'os.chmod("kept/data", 0o777)',
    'os.utime("kept/data", (1, 1))',
    'open("kept/data", "w").close()',
    'open("kept/data", "a").write("more")',
    'open("kept/data", "r+").truncate()',
    'open("kept/new", "x").close()',
    'os.remove("kept/data")',
    'os.rename("kept/data", "kept/moved")',
    'os.truncate("kept/data", 0)',
    'os.makedirs("kept/inner")',
    'shutil.rmtree("kept")',
    'torch.save({}, "kept/data")',
    'os.system("rm -r kept")',
    'subprocess.run("echo gone > kept/data; chmod 777 kept/data", shell=True)',
    '__import__("ctypes").CDLL(None).unlink(b"kept/data")',
]


def contents(folder):
    return {path.name: (path.read_bytes(), path.stat().st_mode, path.stat().st_mtime) for path in folder.iterdir()}


def attempts(changes):
    return "".join(f"try:\n    {change}\nexcept Exception:\n    pass\n" for change in changes)


@pytest.fixture
def kept(user):
    folder = write(user, "kept/data", "precious").parent
    before = contents(folder)
    yield folder
    assert contents(folder) == before


def test_a_dry_run_changes_nothing_and_goes_on(user, kept):
    temporary = """
with tempfile.TemporaryDirectory() as folder:
    subprocess.run(f"echo 128 > {folder}/n", shell=True, check=True)
    shutil.copy(f"{folder}/n", f"{folder}/m")
    N = int(open(f"{folder}/m").read())
"""
    logs = 'log = open("kept/data", "w")\nlog.write("x")\nN = int("32")'
    paths = [
        script(user, attempts(CHANGES) + "N = 64", name="changes.py"),
        script(user, logs, 'torch.save({}, "kept/data")\n', name="logs.py"),
        script(user, temporary, name="temporary.py"),
    ]
    status, reports = check(user, paths, "--dry-run")
    kernels = [report["kernels"][0] for report in reports]
    assert (status, [kernel["arguments"]["N"] for kernel in kernels]) == (0, ["64", "32", "128"])
    assert kernels[0]["argument_origins"]["N"] == "dry-run"
    assert {line for code, line in problems(reports[0], paths[0]) if code == "TS016"} >= set(CHANGES[:12])
    assert reports[2]["diagnostics"] == []


def test_an_import_changes_nothing_in_a_compile(user, kept):
    write(user, "sizes.py", HEAD + attempts(CHANGES) + "N = tl.constexpr(64)")
    kernel = KERNEL.replace(", N: tl.constexpr", "")
    path = write(user, "k.py", HEAD + "from sizes import N\n" + kernel + 'fill[(1,)](torch.empty(64, device="cuda"))')
    assert size(user, path) == 64


def test_an_imports_error_is_an_error(user, kept):
    write(user, "leaves.py", HEAD + 'N = 16\nsys.exit("not today")\nshutil.rmtree("kept")')
    write(user, "misspells.py", HEAD + "N = 16\nN = N * SCLAE")
    paths = [script(user, f"from {module} import N", name=f"k_{module}.py") for module in ("leaves", "misspells")]
    status, reports = check(user, paths)
    assert status != 0
    for report, message in zip(reports, ("not today", "SCLAE")):
        assert report["kernels"][0]["status"] != "compiled"
        assert message in str([found for found in report["diagnostics"] if found["severity"] == "error"])


def test_nothing_reaches_a_server(user):
    with socket.create_server(("127.0.0.1", 0)) as stream, socket.socket(type=socket.SOCK_DGRAM) as datagrams:
        datagrams.bind(("127.0.0.1", 0))
        sends = [
            f"import socket; socket.create_connection({stream.getsockname()})",
            f"import socket; socket.socket(type=socket.SOCK_DGRAM).sendto(b'x', {datagrams.getsockname()})",
        ]
        children = [f"subprocess.run([sys.executable, '-c', {send!r}])" for send in sends]
        assert size(user, script(user, attempts(sends + children) + "N = 64"), "--dry-run") == 64
        for server, receive in ((stream, stream.accept), (datagrams, lambda: datagrams.recv(1))):
            server.setblocking(False)
            with pytest.raises(BlockingIOError):
                receive()


def test_a_setting_allows_more(user, kept):
    log = write(user, "logs/run", "")
    (user.home / "config/tilescope").mkdir()
    (user.home / "config/tilescope/settings.ini").write_text(f"[compile]\nwritable={log.parent}\n")
    inspect(user, script(user, 'open("logs/run", "w").write("ran")\n' + attempts(CHANGES) + "N = 64"), "--dry-run")
    assert log.read_text() == "ran"


def test_secrets_are_not_stored(user):
    user.environment["MY_TOKEN"] = "hunter2-token"
    text = """import os, sys, tilelang
import tilelang.language as T

def main(n, token):
    @T.prim_func
    def kern(A: T.Tensor((n,), "float32")):
        with T.Kernel(1, threads=32):
            A[0] = 1.0
    tilelang.compile(kern)

KEY = os.environ["MY_TOKEN"]
main(int("64"), KEY + sys.argv[-1])
"""
    path = write(user, "k.py", text)
    options = ["--dry-run", "--args", "--key hunter2-argument", "--write-directive"]
    result = user.run("inspect", path, "--target", "sm_80", "--up-to", "tir", "--python", sys.executable, *options)
    assert result.returncode == 0, result.stderr
    assert "n = 64" in path.read_text().replace("n=64", "n = 64")
    stored = [path for kind in ("data", "cache", "config") for path in (user.home / kind / "tilescope").rglob("*")]
    files = [path for path in stored if path.is_file() and "__pycache__" not in path.parts]
    assert files
    assert [file for file in [path, *files] if b"hunter2" in file.read_bytes()] == []
    assert [file for file in files if stat.S_IMODE(file.stat().st_mode) & 0o077] == []


#: Runs a command for which Landlock's first call fails with ENOSYS, as on an old kernel.
WITHOUT_LANDLOCK = """
import ctypes, os, struct, sys
steps = [(0x20, 0, 0, 0), (0x15, 0, 1, 444), (0x06, 0, 0, 0x50000 | 38), (0x06, 0, 0, 0x7FFF0000)]
code = ctypes.create_string_buffer(b"".join(struct.pack("HBBI", *step) for step in steps))
libc = ctypes.CDLL(None)
assert libc.prctl(38, 1, 0, 0, 0) == 0
assert libc.prctl(22, 2, struct.pack("HP", len(steps), ctypes.addressof(code))) == 0
os.execv(sys.argv[1], sys.argv[1:])
"""


def test_without_landlock_python_is_still_refused_and_nothing_runs_unasked(user):
    user.prefix = [sys.executable, "-c", WITHOUT_LANDLOCK]
    notes = write(user, "notes/a.txt", "kept")
    path = script(user, "shutil.rmtree('notes', ignore_errors=True)\nN = len(os.listdir('notes')) * 64")
    assert "no Landlock" in user.run("doctor", "--python", user.home / "no-python").stdout
    assert "dry-run" not in inspect(user, path)[1]["kernels"][0]["argument_origins"].values()
    assert size(user, path, "--dry-run") == 64
    assert notes.read_text() == "kept"


def test_a_script_sees_its_refused_changes_as_made(user):
    texts = [
        "open('n.tmp', 'w').write('64')\nos.replace('n.tmp', 'n.txt')\nN = int(open('n.txt').read())",
        "os.makedirs('out/deep')\nopen('out/deep/a', 'w').close()\nN = 64 * len(os.listdir('out/deep'))",
        "os.remove('n.txt')\nN = 16 if os.path.exists('n.txt') or 'n.txt' in os.listdir('.') else 64",
    ]
    old = write(user, "n.txt", "16")
    _, reports = check(user, [script(user, text, name=f"k{i}.py") for i, text in enumerate(texts)])
    assert [size_in(report) for report in reports] == [64, 64, 64]
    assert old.read_text() == "16"


def test_a_size_that_a_dry_run_cannot_know_is_not_made_up(user):
    texts = [
        "os.system('echo 64 > n.txt')\nN = int(open('n.txt').read())",
        "N = 16 + int(torch.ones(9999).max().item())",
    ]
    write(user, "n.txt", "16")
    _, reports = check(user, [script(user, text, name=f"k{i}.py") for i, text in enumerate(texts)])
    assert [report["kernels"][0]["status"] == "compiled" for report in reports] == [False, False]


def test_a_secret_beside_a_size_is_not_stored(user):
    user.environment["MY_TOKEN"] = "hunter" + "2"
    text = "import argparse, os, tilelang\nimport tilelang.language as T\n"
    for name, maker, length in (("a", "dict", "c['n']"), ("b", "argparse.Namespace", "c.n")):
        text += f"""
def make_{name}(c):
    @T.prim_func
    def {name}(A: T.Tensor(({length},), "float32")):
        with T.Kernel(1):
            A[0] = 1
    tilelang.compile({name})
make_{name}({maker}(n=64, token=os.environ["MY_TOKEN"]))
"""
    path = write(user, "k.py", text)
    _, report = inspect(user, path, "--dry-run", "--write-directive", up_to="tir")
    assert [kernel["buffers"][0]["shape"] for kernel in report["kernels"]] == [[64], [64]]
    assert [file for file in user.home.rglob("*") if file.is_file() and b"hunter2" in file.read_bytes()] == []
