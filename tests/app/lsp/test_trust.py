"""Nothing is run until the folder is trusted. The interpreter here only notes that it was started."""

import subprocess

import pytest
from lsp_editor import BINARY, GEMM, Document, editing, environment, until
from pygls.exceptions import JsonRpcException

pytestmark = pytest.mark.asyncio

UNTRUSTED = "sm_90a: not compiled: the folder is not trusted"


@pytest.fixture
def project(tmp_path, monkeypatch):
    for variable in ("VIRTUAL_ENV", "CONDA_PREFIX"):
        monkeypatch.delenv(variable, raising=False)
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")
    python = tmp_path / "project/.venv/bin/python"
    python.parent.mkdir(parents=True)
    python.write_text(f"#!/bin/sh\ntouch '{tmp_path}/ran'\n")
    python.chmod(0o755)
    return tmp_path / "project"


def has_run(project):
    return (project.parent / "ran").exists()


def trust(home, *arguments):
    return subprocess.check_output([BINARY, "trust", *arguments], env=environment(home), text=True)


async def test_declining_runs_nothing_and_is_asked_once(project, tmp_path):
    async with editing(project, tmp_path) as editor:
        editor.answer = "Not Now"
        gemm = editor.open("gemm.py", GEMM)
        await editor.open("other/gemm.py", GEMM).diagnostics()
        assert await gemm.status() == UNTRUSTED
        assert len(editor.questions) == 1
        assert str(project) in editor.questions[0]
        await editor.execute("recompile", uri=gemm.uri)
        await editor.execute("dryRun", uri=gemm.uri)
        with pytest.raises(JsonRpcException, match="has not been allowed"):
            await gemm.listing()
    assert not has_run(project)
    assert trust(tmp_path) == ""


async def test_the_prompt_stores_trust(project, tmp_path):
    async with editing(project, tmp_path) as editor:
        editor.answer = "Trust Folder"
        editor.open("gemm.py", GEMM)
        await until(lambda: has_run(project))
    assert trust(tmp_path) == f"{project}\n"


async def test_the_command_grants_and_withdraws_while_it_runs(project, tmp_path):
    async with editing(project, tmp_path) as editor:
        gemm = editor.open("gemm.py", GEMM)
        assert await gemm.status() == UNTRUSTED
        trust(tmp_path, project)
        await until(lambda: has_run(project))
        trust(tmp_path, "--remove", project)

        async def is_static():
            return await gemm.status() == UNTRUSTED

        await until(is_static)


async def test_the_option_covers_the_workspace_alone(project, tmp_path):
    outside = tmp_path / "outside.py"
    outside.write_text(GEMM)
    (project / "link.py").symlink_to(outside)
    async with editing(project, tmp_path, {"trusted": True, "pythonPath": ".venv"}) as editor:
        for path in (outside, project / "link.py"):
            assert await Document(editor, path.as_uri(), GEMM).status() == UNTRUSTED
        editor.open("gemm.py", GEMM)
        await until(lambda: has_run(project))
    assert trust(tmp_path) == ""


async def test_static_overrides_stored_trust(project, tmp_path):
    trust(tmp_path, project)
    async with editing(project, tmp_path, {"static": True}) as editor:
        gemm = editor.open("gemm.py", GEMM)
        await gemm.diagnostics()
        assert (await gemm.status(), editor.questions, has_run(project)) == (UNTRUSTED, [], False)
        editor.configure(static=False)
        await until(lambda: has_run(project))


async def test_a_trusted_file_does_not_start_an_untrusted_workspaces_interpreter(project, tmp_path):
    (tmp_path / "mine").mkdir()
    trust(tmp_path, tmp_path / "mine")
    async with editing(project, tmp_path, {"pythonPath": ".venv/bin/python"}) as editor:
        gemm = Document(editor, (tmp_path / "mine/gemm.py").as_uri(), GEMM)
        await gemm.diagnostics()
        assert await gemm.status() == UNTRUSTED
    assert not has_run(project)


@pytest.mark.parametrize(("workspace", "named"), [("link", "project"), ("project", "link"), ("link", "link")])
async def test_a_link_does_not_hide_whose_interpreter_it_is(project, tmp_path, workspace, named):
    (tmp_path / "link").symlink_to(project)
    (tmp_path / "mine").mkdir()
    trust(tmp_path, tmp_path / "mine")
    options = {"pythonPath": str(tmp_path / named / ".venv/bin/python")}
    async with editing(tmp_path / workspace, tmp_path, options) as editor:
        gemm = Document(editor, (tmp_path / "mine/gemm.py").as_uri(), GEMM)
        await gemm.diagnostics()
        assert await gemm.status() == UNTRUSTED
    assert not has_run(project)


@pytest.mark.parametrize("by_option", [False, True])
async def test_an_environment_above_the_trusted_folder_is_not_started(project, tmp_path, monkeypatch, by_option):
    usual = tmp_path / "bin/python3"
    usual.parent.mkdir()
    usual.write_text('#!/bin/sh\ntouch "$0.ran"\n')
    usual.chmod(0o755)
    monkeypatch.setenv("PATH", str(usual.parent), prepend=":")
    (project / "sub").mkdir()
    if not by_option:
        trust(tmp_path, project / "sub")
    async with editing(project / "sub", tmp_path, {"trusted": by_option}) as editor:
        editor.open("gemm.py", GEMM)
        await until((tmp_path / "bin/python3.ran").exists)
    assert not has_run(project)
