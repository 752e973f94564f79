"""Damaged files, folders that cannot be written, and several instances at once."""

import json
import os
import random

import pytest

from tests.conftest import ROOT


def damage(path, chance):
    data = bytearray(path.read_bytes())
    way = chance.randrange(3)
    if way == 0:
        del data[chance.randrange(len(data)) :]
    elif way == 1:
        data[chance.randrange(len(data))] ^= 0x10
    else:
        data = chance.randbytes(300)
    path.write_bytes(data)


def test_a_damaged_cache_and_settings_change_no_result(user):
    expected = user.run(*user.inspection())
    assert expected.returncode == 0
    settings = user.home / "config/tilescope/settings.ini"
    settings.parent.mkdir(exist_ok=True)
    chance = random.Random(3)
    for value in (b"-1", b"9" * 30, b"@Variant(\\0\\0\\xff", chance.randbytes(40)):
        entries = sorted(user.home.glob("cache/tilescope/compiles/*"))
        assert entries
        for entry in entries:
            damage(entry, chance)
        settings.write_bytes(b"[compile]\ntimeLimit=%b\nmemoryLimit=%b\ncacheSize=%b\n[" % (value, value, value))
        assert user.run(*user.inspection()).stdout == expected.stdout


@pytest.mark.parametrize("text", [b'{"version": 1, "folders": ["/', b"[]", b"\xff\0"])
def test_a_damaged_list_of_trust_grants_nothing_and_is_kept(user, text):
    file = user.home / "config/tilescope/trusted-folders.json"
    file.parent.mkdir()
    file.write_bytes(text)
    assert user.run("trust").stdout == ""
    assert user.run("trust", user.kernel.parent).returncode == 0
    assert user.run("trust").stdout.split() == [str(user.kernel.parent)]
    assert file.with_suffix(".json.damaged").read_bytes() == text


def test_read_only_folders(user):
    expected = user.run(*user.inspection("--no-cache"))
    if os.getuid() == 0:
        user.prefix = ["setpriv", "--bounding-set=-dac_override", "--inh-caps=-dac_override"]
    for name in ("work", "config", "data", "cache"):
        (user.home / name).chmod(0o555)
    assert user.run(*user.inspection()).stdout == expected.stdout
    refusal = user.run("trust", user.kernel.parent)
    assert refusal.returncode != 0
    assert "trusted-folders.json" in refusal.stderr

    (user.home / "tmp").chmod(0o555)
    report = json.loads(user.run(*user.inspection()).stdout)
    assert report["hints"]
    assert "Set TMPDIR" in report["diagnostics"][0]["message"]


def test_instances_at_once_lose_nothing(user):
    folders = [user.home / f"work/{index}" for index in range(16)]
    for folder in folders:
        folder.mkdir()
    commands = [user.start("trust", folder) for folder in folders] + [user.start(*user.inspection()) for _ in range(2)]
    outputs = [command.communicate(timeout=240)[0] for command in commands]
    assert {command.returncode for command in commands} == {0}
    assert set(user.run("trust").stdout.split()) == set(map(str, folders))
    assert outputs[-1] == outputs[-2] == user.run(*user.inspection()).stdout


def test_a_files_name_is_never_run_by_a_shell(user):
    # nvcc passes the names of its inputs to a shell.
    folder = user.home / "work/$(touch $TMPDIR$SLASH'ran') `touch $TMPDIR${SLASH}ran` é"
    folder.mkdir()
    user.environment["SLASH"] = "/"
    user.kernel = user.kernel.rename(folder / "-$(touch $TMPDIR${SLASH}ran);.cu")
    report = json.loads(user.run(*user.inspection()).stdout)
    assert not (user.home / "tmp/ran").exists()
    assert {kernel["status"] for kernel in report["kernels"]} == {"compiled"}, report["diagnostics"]

    user.kernel = user.kernel.rename(folder / '";touch $TMPDIR${SLASH}ran;".cu')
    assert "double quote" in user.run(*user.inspection()).stdout
    assert not (user.home / "tmp/ran").exists()


def test_triton_names_a_double_quote_in_its_path_and_does_not_hang(user):
    user.kernel = user.kernel.with_name('a"b.py')
    user.kernel.write_text((ROOT / "examples/triton_matmul.py").read_text())
    assert "double quote" in user.run(*user.inspection("--time-limit", "100")).stdout
