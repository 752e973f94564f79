"""With the real compilers, behind one server, so that TileLang is imported once."""

import ast
import asyncio
from pathlib import Path
from urllib.parse import unquote, urlparse

import pytest
import pytest_asyncio
from lsp_editor import GEMM, ROOT, case, editing, until
from lsprotocol import types
from pygls.exceptions import JsonRpcException

pytestmark = pytest.mark.asyncio(loop_scope="module")


@pytest_asyncio.fixture(scope="module", loop_scope="module")
async def editor(tmp_path_factory, replaying_python):
    options = {"trusted": True, "pythonPath": replaying_python, "target": "sm_80"}
    async with editing(tmp_path_factory.mktemp("project"), tmp_path_factory.mktemp("home"), options) as started:
        yield started


async def settled(document):
    async def status():
        title = await document.status()
        return "compiling" not in title and title

    return await until(status)


def last_shown(editor):
    return Path(unquote(urlparse(editor.client.shown_documents[-1].uri).path)).read_text()


async def test_compiled_facts_arrive_and_stay_while_typing(editor):
    gemm = editor.open("gemm.py", GEMM)
    assert "registers, no spills, 96 KiB shared, 1 block/SM" in await settled(gemm)
    await until(lambda: {"inlayHint", "codeLens", "semanticTokens"} <= set(editor.refreshes))
    (reports,) = editor.client.progress_reports.values()
    await until(lambda: reports[-1].kind == "end")
    assert reports[0].kind == "begin"
    assert reports[0].message.startswith("gemm_relu: ")
    assert "registers" in await gemm.hover("def |gemm_relu")
    assert "shared memory: 98,304 of 166,912" in await gemm.hover("T.|Kernel")
    assert "HMMA" in await gemm.hover("T.|gemm")

    at = gemm.text.index("T.clear(acc)")
    for typed, character in enumerate("T.fill(acc, 1)\n            "):
        gemm.splice(at + typed, at + typed, character)
        assert "128/thread" in await gemm.hint_on("acc = ")
    assert (await gemm.hint_on("acc = ")).endswith("128/thread ~")
    await settled(gemm)
    assert (await gemm.hint_on("acc = ")).endswith("128/thread")
    gemm.close()


async def test_listings_are_linked_to_the_present_text(editor):
    gemm = editor.open("gemm.py", GEMM)
    for kind, needle in [("source", "mma_sync"), ("ptx", "mma.sync"), ("sass", "HMMA")]:
        gemm.replace("import tilelang\n", "import tilelang\n\n")
        listing = await gemm.listing(kind=kind)
        lines = zip(listing.text.split("\n"), listing.sourceLines)
        assert {line for text, line in lines if needle in text} == {gemm.at("T.gemm").line}
    assert [gemm.at("def main").line, gemm.at("    ):").line] in listing.statements
    await until(lambda: gemm.uri in editor.changed_listings)

    await editor.execute("openListing", uri=gemm.uri, kind="ptx")
    await until(lambda: editor.client.shown_documents)
    assert ".target sm_80" in last_shown(editor)
    with pytest.raises(JsonRpcException, match="it has tir, lowered, cuda"):
        await gemm.listing(kind="wasm")
    gemm.close()


async def test_a_compilers_error_and_its_whole_message(editor):
    kernel = editor.open("rows.py", case("gemm_rows_not_multiple_of_16.py"))
    assert "failed" in await settled(kernel)
    # lsprotocol takes an action that has a command for a bare one, and keeps that as Python text.
    (command,) = [ast.literal_eval(action.command) for action in await kernel.actions("T.gemm(") if action.command]
    shown = len(editor.client.shown_documents)
    await editor.execute("showDetail", **command["arguments"][0])
    await until(lambda: len(editor.client.shown_documents) > shown)
    assert "must be divisible by 16" in last_shown(editor)
    kernel.close()


async def test_a_waiting_request_and_a_compile_can_be_cancelled(editor):
    tokens = set(editor.client.progress_reports)
    endless = editor.open(
        "endless.py", GEMM.replace("    @T.prim_func", "    __import__('time').sleep(999)\n    @T.prim_func")
    )
    params = {"textDocument": {"uri": endless.uri}}
    waiting = asyncio.wrap_future(editor.client.protocol.send_request("tilescope/listing", params, msg_id="waiting"))
    (token,) = await until(lambda: set(editor.client.progress_reports) - tokens)
    editor.client.cancel_request(types.CancelParams("waiting"))
    with pytest.raises(JsonRpcException) as refusal:
        await waiting
    assert refusal.value.code == types.LSPErrorCodes.RequestCancelled
    editor.client.window_work_done_progress_cancel(types.WorkDoneProgressCancelParams(token))
    assert "cancelled" in await settled(endless)
    endless.close()


async def test_a_dry_run_supplies_arguments(editor):
    text = GEMM.replace("# <typecheck> M=4096, N=4096, K=1024", "import json")
    gemm = editor.open("dry.py", text.replace("(4096, 4096, 1024)", "(*json.loads('[256, 512, 1024]'))"))
    await editor.execute("dryRun", uri=gemm.uri)
    await until(lambda: any("recorded by the dry run: 1" in shown.message for shown in editor.client.messages))
    assert not editor.questions
    assert (await gemm.hint_on("T.Kernel")).startswith("grid 4x2")
    gemm.apply((await gemm.actions("def gemm_relu"))[-1])
    assert "# <typecheck> M=256, N=512, K=1024" in gemm.text
    gemm.close()


async def test_a_module_that_changes_on_disk_renews_the_hints(editor):
    sizes = editor.folder / "sizes.py"
    sizes.write_text("M = 256\n")
    text = GEMM.replace("# <typecheck> M=4096, N=4096, K=1024", "import sizes")
    gemm = editor.open("sized.py", text.replace("(4096, 4096, 1024)", "(sizes.M, 512, 1024)"))

    async def has_grid(grid):
        return (await gemm.hint_on("T.Kernel")).startswith(grid)

    await until(lambda: has_grid("grid 4x2"))
    sizes.write_text("M = 512\n")
    await until(lambda: has_grid("grid 4x4"))
    gemm.close()


async def test_a_macro_of_another_file_has_hints_and_listings(editor):
    macros, kernel = (
        editor.open(name, (ROOT / "tests/data/macros" / name).read_text()) for name in ("pieces.py", "norm.py")
    )
    await settled(kernel)
    assert await macros.hint_on("squares = ") == "f32[4, 1024] fragment 16 KiB, 32/thread"
    macros.replace("@T.macro", "\n@T.macro")
    listing = await macros.listing(kind="sass")
    lines = zip(listing.text.split("\n"), listing.sourceLines)
    assert {line for text, line in lines if "MUFU.RSQ" in text} == {macros.at("T.rsqrt").line}
    found = await editor.client.protocol.send_request_async("tilescope/kernels", {"uri": kernel.uri})
    assert [(each.name, each.file, each.line) for each in found.kernels] == [("rms_norm", "norm.py", 8)]
    for document in (macros, kernel):
        document.close()


async def test_known_fixes_are_applied_together(editor):
    gemm = editor.open("fixable.py", "# <typecheck> targett=sm_80\n" + GEMM)
    context = types.CodeActionContext([], only=["source.fixAll"])
    params = types.CodeActionParams(gemm.id, types.Range(gemm.at("import"), gemm.at("import")), context)
    (action,) = await editor.client.text_document_code_action_async(params)
    gemm.apply(action)
    assert gemm.text == "# <typecheck> target=sm_80\n" + GEMM
    gemm.close()


async def test_a_run_gives_output_diagnostics_and_a_report(editor):
    document = editor.open("outer.py", (ROOT / "tests/data/runs/triton_store_without_mask.py").read_text())
    report = await editor.execute("run", uri=document.uri)
    assert (report["exit_code"], report["launches"][0]["kernel"]) == (1, "outer_product")
    assert "Tensor-likes are not close" in "".join(editor.run_output)
    (found,) = await until(lambda: [each for each in editor.client.diagnostics[document.uri] if each.code == "RN001"])
    assert document.slice(found.range).startswith("tl.store(cells")
    with pytest.raises(JsonRpcException, match="No test"):
        await editor.execute("runTests", uri=document.uri)
    document.replace("import torch", "import  torch")
    with pytest.raises(JsonRpcException, match="Save your changes"):
        await editor.execute("run", uri=document.uri)
    document.close()
