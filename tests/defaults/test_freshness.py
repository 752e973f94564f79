"""What was true at the last compile is not shown once it has changed."""

import json
import sys

from scripts import CALL, HEAD, KERNEL, inspect, script, size, write

READS = {
    "exists": '512 if os.path.exists("wide") else 128',
    "glob": '512 if __import__("glob").glob("wi*") else 128',
    "pathlib": '512 if __import__("pathlib").Path("wide").is_file() else 128',
    "environment_copy": 'int(os.environ.copy().get("SIZE", 128))',
    "subprocess": 'int(subprocess.check_output(["cat", "size"]))',
    "module_by_path": '__import__("runpy").run_path("far/size.py")["N"]',
    "open_for_update": 'int(open("size", "r+").read())',
}


def test_a_size_follows_what_it_was_read_from(user):
    user.kernel.unlink()
    reads_global = KERNEL.replace(", N: tl.constexpr", "") + CALL.replace(", N)", ")")
    for name, read in READS.items():
        write(user, f"{name}_as_argument.py", f"{HEAD}N = {read}\n{KERNEL}{CALL}")
        write(user, f"{name}_as_global.py", f"{HEAD}N = tl.constexpr({read})\n{reads_global}")

    def sizes(value):
        write(user, "size", str(value))
        write(user, "far/size.py", f"N = {value}")
        result = user.run("check", user.kernel.parent, "--json", "--up-to", "ttir", "--python", sys.executable)
        found = {report["file"]: report["kernels"][0]["buffers"][-1]["shape"] for report in json.loads(result.stdout)}
        assert len(found) == 2 * len(READS)
        return {name: shape for name, shape in found.items() if shape != [value]}

    assert sizes(128) == {}
    write(user, "wide", "")
    user.environment["SIZE"] = "512"
    assert sizes(512) == {}


def test_an_edited_call_outranks_an_old_dry_run(user):
    assert size(user, script(user, "N = 64"), "--dry-run") == 64
    assert size(user, script(user, "N = 256")) == 256
    assert size(user, script(user, 'N = __import__("json").loads("32")')) == 32


def test_a_dry_run_says_what_it_skipped(user):
    path = script(user, "N = 64", "assert torch.ones(1, device='cuda').sum() == 2\n")
    result = user.run("check", path, "--dry-run", "--up-to", "ttir", "--python", sys.executable)
    assert result.returncode == 0
    assert "result" in result.stdout + result.stderr and "skipped" in result.stdout + result.stderr


def test_a_crashed_dry_run_is_not_clean(user):
    assert inspect(user, script(user, "os.abort()\nN = 64"), "--dry-run")[0] == 2


def test_a_missing_interpreter_is_not_clean(user):
    assert user.run("check", script(user, "N = 64"), "--python", user.home / "absent").returncode == 2


def test_a_size_follows_a_link_and_an_entrys_length(user):
    link, entry = user.kernel.parent / "link", write(user, "folder/entry", "xx")
    link.symlink_to(write(user, "8/a", "").parent)
    text = "N = tl.constexpr(int(os.path.realpath('link')[-1]) * next(os.scandir('folder')).stat().st_size)"
    path = write(user, "k.py", HEAD + text + KERNEL.replace(", N: tl.constexpr", "") + "fill[(1,)](torch.empty(64))")
    assert size(user, path) == 16
    entry.write_text("xxxx")
    assert size(user, path) == 32
    link.unlink()
    link.symlink_to(write(user, "2/a", "").parent)
    assert size(user, path) == 8


def test_an_interpreter_that_does_not_work_is_not_the_kernels_fault(user):
    broken = write(user, "python", "#!/bin/sh\nexit 1\n")
    broken.chmod(0o755)
    assert user.run("check", script(user, "N = 64"), "--python", broken).returncode == 2
