"""What is sent to a host, and what is not."""

import json
import os
import subprocess
import sys

from tests.conftest import ROOT


def git(folder, *words):
    subprocess.run(["git", "-C", folder, *words], check=True, capture_output=True)


def tapped(far):
    """Runs a script, and returns the names of the project's files that travelled."""
    log = far.home / "log"
    log.write_text("")
    result = far.user.run("run", "--on", "far", far.project / "script.py")
    assert result.returncode == 0, result.stderr
    sent = (json.loads(line[2:]) for line in log.read_text().splitlines() if '"type":"put"' in line)
    return {os.path.basename(each["path"]) for each in sent if each["path"].startswith(str(far.project))}


def test_what_git_ignores_stays_here(far):
    git(far.project, "init")
    far.write(".gitignore", "*.key\nscript.py\n")
    far.write(".git/info/exclude", "notes/\n")
    names = ["a b.py", "new\nline.txt", "数据/x.json", ".config", "vendor/lib.py", "tool"]
    for name in (*names, "my.key", "notes/n.py", "env/pyvenv.cfg", "env/bin/x", "vendor/built.o", "deleted.py"):
        far.write(name, name)
    far.write("vendor/.gitignore", "*.o\n")
    git(far.project / "vendor", "init")
    git(far.project, "add", "a b.py", "deleted.py")
    (far.project / "deleted.py").unlink()
    (far.project / "tool").chmod(0o755)
    (far.user.home / "password").write_text("secret")
    (far.project / "outside").symlink_to(far.user.home / "password")
    (far.project / "inside").symlink_to(far.project / "数据")
    assert far.script("").returncode == 0
    others = {".gitignore", "vendor/.gitignore", "tilescope.toml", "script.py", "outside", "inside"}
    assert far.copied() == {*names, *others}
    assert (far.copy() / "outside").is_symlink()
    assert (far.copy() / "inside").resolve() == far.copy() / "数据"
    assert os.access(far.copy() / "tool", os.X_OK)
    assert (far.home / "cache/tilescope-host").stat().st_mode & 0o777 == 0o700


def test_a_project_with_no_repository_has_its_ignores_too(far):
    for name in ("a.py", "data/big.bin", ".env", "data.json"):
        far.write(name, name)
    far.write(".gitignore", "data/\n")
    assert far.script("").returncode == 0
    assert far.copied() == {"a.py", "data.json", "script.py", "tilescope.toml"}
    (far.user.home / "cache/tilescope/empty.git/objects").rmdir()  # as a program that tidies caches may
    assert far.script("").returncode == 0


def test_of_a_folder_that_is_no_project_only_sources_go(far):
    own = far.user.home / "config/tilescope"
    own.mkdir()
    (far.project / "tilescope.toml").rename(own / "tilescope.toml")
    for name in ("helper.py", "taxes.pdf", "ops/k.cuh"):
        far.write(name, "")
    assert far.script("import helper").returncode == 0
    assert far.copied() == {"helper.py", "ops/k.cuh", "script.py"}


def test_only_changes_travel_and_the_users_files_are_never_written(far):
    far.define([*far.plain_prefix(), sys.executable, ROOT / "tests/hosts/tap.py", far.home / "log"])
    for name in ("same.py", "edited.py", "gone/x.py", "spoiled.py"):
        far.write(name, "first = 1")
    far.write(
        "script.py", "import os, edited; os.chdir(os.path.dirname(__file__)); open('out', 'a').write(str(edited.first))"
    )
    assert tapped(far) == {"same.py", "edited.py", "x.py", "spoiled.py", "script.py", "tilescope.toml"}
    assert tapped(far) == set()

    before = (far.project / "edited.py").stat()
    os.utime(far.write("edited.py", "first = 2"), ns=(before.st_atime_ns, before.st_mtime_ns))
    (far.project / "gone/x.py").unlink()
    (far.copy() / "spoiled.py").write_text("by a run")
    assert tapped(far) == {"edited.py", "spoiled.py"}
    assert ((far.copy() / "out").read_text(), (far.copy() / "gone").exists()) == ("112", False)
    assert not (far.project / "out").exists()


def test_what_a_script_adds_to_a_copy_is_never_lost(far):
    results = far.write("results.csv", "time\n")
    for _ in range(2):
        result = far.script("print(1, file=open(__file__.replace('script.py', 'results.csv'), 'a'))")
    assert (far.copy() / "results.csv").read_text() == "time\n1\n1\n"
    assert f"the script wrote are on far, in {far.home}/cache/tilescope-host/" in result.stderr
    results.write_text("seconds\n")
    far.script("")
    assert [(far.copy() / name).read_text() for name in ("results.csv", "results.csv.from-host")] == [
        "seconds\n",
        "time\n1\n1\n",
    ]


def test_a_script_ends_when_nobody_reads_it(far):
    process = far.user.start("run", "--on", "far", far.write("script.py", "while True: print('y')"))
    assert process.stdout.readline() == "y\n"
    process.stdout.close()
    assert process.wait(timeout=60) != 0


def test_no_copy_is_written_through_a_link(far):
    """Both machines may have the same folders."""
    shared = far.user.home / "shared"
    shared.mkdir()
    (shared / "x.py").write_text("the user's own")
    (far.project / "lib").symlink_to(shared)
    assert far.script("").returncode == 0
    (far.project / "lib").unlink()
    far.write("lib/x.py", "new")
    assert far.script("").returncode == 0
    assert ((shared / "x.py").read_text(), (far.copy() / "lib/x.py").read_text()) == ("the user's own", "new")


def test_a_project_may_be_reached_through_a_link(far):
    far.write("script.py", "import os; print(__file__, os.path.realpath(__file__))")
    (far.user.home / "short").symlink_to(far.project)
    result = far.user.run("run", "--on", "far", far.user.home / "short/script.py")
    assert result.stdout == f"{far.user.home}/short/script.py {far.project}/script.py\n", result.stderr


def test_the_text_here_comes_before_a_copy_that_the_host_has_installed(far):
    far.write("src/ops/__init__.py", "print('as edited')")
    (far.home / "ops.py").write_text("print('as installed')")
    far.define([*far.plain_prefix(), f"PYTHONPATH={far.home}"])
    assert far.script("import ops").stdout == "as edited\n"


def test_a_huge_file_is_named_and_not_sent(far):
    with open(far.project / "model.bin", "wb") as file:
        file.truncate(3 << 30)
    result = far.script("")
    assert result.returncode == 2
    assert (
        f"Name in .gitignore what the host does not need; the largest file is {far.project}/model.bin" in result.stderr
    )
