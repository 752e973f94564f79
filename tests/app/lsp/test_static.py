"""What the server offers with nothing run."""

import random

import pytest
import pytest_asyncio
from lsp_editor import GEMM, ROOT, Document, case, editing, until
from lsprotocol import types

pytestmark = pytest.mark.asyncio


@pytest_asyncio.fixture
async def editor(tmp_path):
    async with editing(tmp_path / "a project", tmp_path / "home", {"target": "sm_80"}) as started:
        yield started


async def test_hints_follow_edits_and_the_range(editor):
    gemm = editor.open("gemm.py", GEMM)
    assert await gemm.hint_on("acc = ") == "f32[128, 128] fragment 64 KiB"
    assert await gemm.hint_on("T.Kernel") == "grid 32x32, 128 threads"
    gemm.replace("bm=128", "bm=64")
    gemm.replace("T.clear(acc)", "T.clear(acc")
    assert await gemm.hint_on("acc = ") == "f32[64, 128] fragment 32 KiB"
    (hint,) = await gemm.hints(types.Range(gemm.at("b = T"), gemm.at("acc = ")))
    assert (hint.position, hint.label) == (gemm.at(" b| = T"), "f16[64, 128] shared 16 KiB")


async def test_hover(editor):
    gemm = editor.open("gemm.py", GEMM)
    assert "a: f16[128, 64] shared 16 KiB" in await gemm.hover("T.gemm(|a")
    assert "16 iterations, 3 stages" in await gemm.hover("T.|Pipelined")
    assert "grid 32x32, 128 threads" in await gemm.hover("T.|Kernel")
    assert "M=4096 (from the directive on line 7)" in await gemm.hover("def |gemm_relu")
    assert "on the tensor cores" in await gemm.hover("T.|gemm")
    assert "compiled once for each" in await gemm.hover("tilelang.|jit")
    assert "16 bits" in await gemm.hover("T.|float16")
    assert await gemm.hover("|return main") is None


async def test_text_from_the_file_stays_text_in_a_hover(editor):
    gemm = editor.open("gemm.py", GEMM.replace("stages=3", 'stages=3, note="![x](y) <b> ```"'))
    assert r'"\!\[x\](y) \<b\> \`\`\`"' in await gemm.hover("def |gemm_relu")
    assert (await gemm.hover("|note")).startswith("````python\n")


async def test_a_diagnostic_with_its_related_line_and_fix(editor):
    kernel = editor.open("project.py", case("accumulator_not_cleared.py"))
    (found,) = await kernel.diagnostics()
    assert (found.code, kernel.slice(found.range)) == ("TL013", "T.gemm(xs, ws, total)")
    assert kernel.slice(found.related_information[0].location.range).startswith("total = T.alloc_fragment")
    assert not await kernel.actions("import tilelang")
    kernel.apply((await kernel.actions("T.gemm"))[0])
    assert "T.clear(total)" in kernel.text
    assert await kernel.diagnostics() == []


async def test_closing_withdraws_diagnostics(editor):
    kernel = editor.open("project.py", case("accumulator_not_cleared.py"))
    assert await kernel.diagnostics()
    kernel.close()
    await until(lambda: not editor.client.diagnostics[kernel.uri])
    assert await kernel.hints() is None


@pytest.mark.parametrize(
    ("old", "new", "offered", "withheld"),
    [
        ("T.clear(acc)", "T.alloc_f|", ["alloc_fragment"], ["alloc_shared"]),
        ("T.clear(acc)", "T.|", ["gemm", "float16"], ["jit", "acc"]),
        ("T.clear(acc)", "T.copy(|", ["a", "acc", "A", "bm", "disable_tma="], ["lhs", "tilelang"]),
        ("            T.clear(acc)", "    b|", ["bm"], ["b"]),
        ("            b = T", "            a|\n            b = T", ["a"], ["acc"]),
        ("T.clear(acc)", 'c = T.alloc_local((4,), "b|")', ["bfloat16"], ["b", "float16"]),
        ("out_idx=[-1]", 'target="|"', ["cuda", "hip"], ["sm_80"]),
        ("out_idx=[-1]", 'target={"kind": "cuda", "arch": "sm_9|"}', ["sm_90a"], ["sm_80"]),
        ("K=1024", "K=1024, |", ["bm=", "target=", "kernel="], ["M=", "K="]),
        ("K=1024", "K=1024, target=|", ["sm_80", "gfx942", "H100"], ["bm="]),
        ("K=1024", "K=1024, kernel=|", ["gemm_relu"], ["sm_80"]),
        ("T.clear(acc)", "# a|", [], ["acc"]),
        ("T.clear(acc)", 'print("a|")', [], ["acc"]),
    ],
)
async def test_completion(editor, old, new, offered, withheld):
    text = GEMM.replace(old, new, 1)
    items = await editor.open("gemm.py", text.replace("|", "")).completions(text)
    assert set(offered) <= items.keys()
    assert not set(withheld) & items.keys()


async def test_completion_describes_and_replaces(editor):
    gemm = editor.open("gemm.py", GEMM)
    item = (await gemm.completions("T.clear(ac|c"))["acc"]
    assert (item.detail, gemm.slice(item.text_edit.range)) == ("f32[128, 128] fragment 64 KiB", "ac")


@pytest.mark.parametrize(
    ("typed", "active"),
    [
        ("T.gemm(|", "A"),
        ('T.gemm(a[1, 2], f(",", 3), |', "C"),
        ("T.gemm(a, b, acc,\n                policy=|", "policy=Square"),
        ("T.Kernel(1, 2, 3|)", "*blocks"),
        ("T.alloc_shared((1, |2))", "shape"),
        ("gemm_relu(1, 2, 3, |", "bm=128"),
    ],
)
async def test_signature_help(editor, typed, active):
    text = GEMM.replace("T.clear(acc)", typed)
    found = await editor.open("gemm.py", text.replace("|", "")).signature(text)
    (signature,) = found.signatures
    assert signature.label[slice(*signature.parameters[found.active_parameter].label)] == active


async def test_definition_in_the_file(editor):
    gemm = editor.open("gemm.py", GEMM)
    for use, declaration in [
        ("T.gemm(a, b, |acc)", "acc = "),
        ("T.copy(|A[", "A: T"),
        ("A[|y * bm", "(x, |y)"),
        ("(bm, |bk)", "bk=64"),
        ("= |gemm_relu(4096", "def |gemm_relu"),
        ("|N=4096", "(M, |N, K, bm"),
    ]:
        assert (await gemm.definition(use)).range.start == gemm.at(declaration)
    assert await gemm.definition("|num_stages=") is None
    assert await gemm.signature("T.clear(acc)|") is None


async def test_definition_follows_imports(editor):
    (editor.folder / "ops").mkdir()
    (editor.folder / "ops/__init__.py").write_text("from .tiles import wipe\n")
    (editor.folder / "ops/tiles.py").write_text("# 块\n\n\ndef wipe(tile): ...\n")
    gemm = editor.open("kernels/gemm.py", "from ops import wipe\n" + GEMM.replace("T.clear", "wipe"))
    found = await gemm.definition("|wipe(acc)")
    assert (found.uri, found.range.start) == ((editor.folder / "ops/tiles.py").as_uri(), types.Position(3, 4))


async def test_symbols(editor):
    gemm = editor.open("gemm.py", GEMM)
    (kernel,) = await gemm.symbols()
    assert gemm.slice(kernel.selection_range) == "gemm_relu"
    assert gemm.slice(kernel.range).endswith("return main")
    assert [child.name for child in kernel.children] == ["A", "B", "C", "a", "b", "acc"]

    for name in ("deep/project.py", ".hidden/project.py"):
        (editor.folder / name).parent.mkdir()
        (editor.folder / name).write_text(case("accumulator_not_cleared.py"))
    (editor.folder / "plain.py").write_text("def project_plainly(): ...\n")
    gemm.replace("def gemm_relu", "def projection")
    found = await editor.client.workspace_symbol_async(types.WorkspaceSymbolParams("PrjT"))
    assert [(symbol.name, symbol.location.uri) for symbol in found] == [
        ("project", (editor.folder / "deep/project.py").as_uri()),
        ("projection", gemm.uri),
    ]


async def test_semantic_tokens_tell_memory_scopes(editor):
    gemm = editor.open("gemm.py", GEMM.replace("T.clear(acc)", "f(lambda acc: acc, a=x.b)"))
    tokens = await gemm.tokens()

    def on(place):
        return [(text, *modifiers) for line, text, modifiers in tokens if line == gemm.at(place).line]

    assert on("T.copy(A[") == [("A", "globalMemory"), ("a", "sharedMemory")]
    assert (gemm.at("acc = ").line, "acc", {"fragment", "declaration"}) in tokens
    assert on("lambda") == []


async def test_lenses(editor):
    lenses = await editor.open("gemm.py", GEMM).lenses()
    assert [lens.title for lens in lenses[1:]] == [
        "CUDA",
        "PTX",
        "SASS",
        "Dry run",
        "Run",
        "Debug",
        "Open in Tilescope",
    ]
    assert {lens.command for lens in lenses} <= set(editor.server.execute_command_provider.commands)


async def test_hip_source(editor):
    hip = editor.open("votes.hip", (ROOT / "tests/data/dialects/wave64_ballot_truncated.hip").read_text())
    for wrong in ("unsigned int", "__popc"):
        (found,) = await hip.diagnostics()
        assert found.code == "HIP003"
        hip.apply((await hip.actions(wrong))[0])
    assert await hip.diagnostics() == []
    assert "64" in await hip.hover("|__ballot")
    assert "__ballot" in await hip.completions("__bal|lot")
    assert (await hip.symbols())[0].name == "count_positive"
    assert (4, "vals", {"globalMemory"}) in await hip.tokens()
    hip.replace("__popcll", "__popc")
    editor.configure(ignore=["HIP"])
    assert await hip.diagnostics() == []


@pytest.mark.parametrize(
    ("name", "place", "hint", "member"),
    [
        ("triton_matmul.py", "a = tl.|load", "f16[128, 32]", "dot"),
        ("cutile_matmul.py", "a_tile = ct.|load", "f16[128, 64]", "mma"),
        ("cute_transpose.py", "padded = cute.|make_layout", "(32,32):(33,1)", "local_tile"),
    ],
)
async def test_other_python_dialects(editor, name, place, hint, member):
    kernel = editor.open(name, (ROOT / "examples" / name).read_text())
    assert await kernel.hint_on(place) == hint
    assert place.split("|")[1] + "(" in await kernel.hover(place)
    assert member in await kernel.completions(place)
    assert await kernel.diagnostics() == []


async def test_it_is_silent_where_there_is_no_kernel(editor):
    plain = editor.open("plain.py", "import tilelang.language as T\n\n\ndef f(x):\n    return T.max(x,\n")
    assert await plain.diagnostics() == []
    for answer in (plain.hints(), plain.symbols(), plain.lenses(), plain.tokens(), plain.hover("T.|max")):
        assert not await answer
    for answer in (plain.completions("T.|max"), plain.definition("(|x,"), plain.signature("x,|"), plain.actions("x,")):
        assert not await answer
    assert editor.questions == []


async def test_options_change_without_a_restart(editor):
    gemm = editor.open("gemm.py", GEMM)
    assert (await gemm.status()).startswith("sm_80:")
    editor.configure(target="MI300X", inlayHints=False)
    assert (await gemm.status()).startswith("gfx942:")
    assert await gemm.hints() is None
    await until(lambda: "inlayHint" in editor.refreshes)

    editor.configure(target="sm_8O", codeLens="no")
    assert (await gemm.status()).startswith("gfx942:")
    assert ["codeLens" in shown.message for shown in editor.client.messages] == [True, False]

    editor.client.set_configuration({"target": "sm_89", "trusted": True}, section="tilescope")
    editor.client.workspace_did_change_configuration(types.DidChangeConfigurationParams(None))

    async def has_pulled():
        return await gemm.status() == "sm_89: not compiled: the folder is not trusted"

    await until(has_pulled)


async def test_a_document_that_is_no_file(editor):
    editor.configure(trusted=True)
    unnamed = Document(editor, "untitled:Untitled-1", GEMM)
    assert await unnamed.hint_on("acc = ") == "f32[128, 128] fragment 64 KiB"
    assert "not compiled" in await unnamed.status()


@pytest.mark.parametrize("profile", ["visual-studio-code", "emacs", "neovim@v0.6.1"])
async def test_other_clients(tmp_path, profile):
    async with editing(tmp_path, tmp_path / "home", profile=profile) as editor:
        gemm = editor.open("gemm.py", GEMM)
        assert "shared 16 KiB" in await gemm.hover("T.gemm(|a")
        assert "gemm" in await gemm.completions("T.|gemm")
        assert (await gemm.symbols())[0].name == "gemm_relu"


@pytest.mark.parametrize(("encoding", "line_end"), [("utf-8", "\n"), ("utf-16", "\r\n"), ("utf-32", "\r")])
async def test_positions_and_random_edits(tmp_path, encoding, line_end):
    text = "\ufeff" + GEMM.replace("acc = T", '_ = "😀é"; acc = T').replace("acc", "累加").replace("\n", line_end)
    async with editing(tmp_path, tmp_path / "home", encoding=encoding) as editor:
        assert editor.server.position_encoding == encoding
        gemm = editor.open("gemm.py", text)
        assert gemm.at("累加| = T") in [hint.position for hint in await gemm.hints()]
        assert "累加: f32" in await gemm.hover("|累加 = T")

        chance = random.Random(encoding)
        for _ in range(60):
            ends = [at for at in range(1, len(gemm.text) + 1) if gemm.text[at - 1 : at + 1] != "\r\n"]
            first = chance.randrange(len(ends))
            last = min(first + chance.choice([0, 0, 1, 9]), len(ends) - 1)
            gemm.splice(ends[first], ends[last], chance.choice(["", "(", "😀", '"', line_end, " = ", "]", "#"]))
            fresh = Document(editor, "untitled:fresh", gemm.text)
            hints = await gemm.hints()
            assert hints == await fresh.hints()
            # `index` fails for a place outside the text.
            assert all(gemm.index(hint.position) > 0 for hint in hints or [])
            assert all(gemm.index(it.range.start) <= gemm.index(it.range.end) for it in await gemm.diagnostics())
            assert await gemm.tokens() == await fresh.tokens()
            fresh.close()


async def test_each_test_can_be_debugged(editor):
    text = (
        "import torch\n\n"
        "def helper():\n    def test_inner(): ...\n\n"
        "@pytest.mark.parametrize('n', [1])\nasync def test_top(n):\n    top = 1\n\n"
        "class TestOuter:\n    size = 1\n    class TestInner:\n        def test_deep(self):\n            deep = 1\n\n"
        "if torch:\n    class Old(unittest.TestCase):\n        def test_old(self): ...\n"
    )
    tests = editor.open("test_ops.py", text)

    async def launch(position):
        params = {"textDocument": {"uri": tests.uri}, "position": position}
        found = await editor.client.protocol.send_request_async("tilescope/testLaunch", params)
        assert (found.module, found.cwd) == ("pytest", str(editor.folder))
        return found.args[0].removeprefix("test_ops.py::")

    lenses = await tests.lenses()
    assert {(lens.title, lens.command) for lens in lenses} == {("Debug this test", "tilescope.debugTest")}
    names = ["test_top", "TestOuter::TestInner::test_deep", "Old::test_old"]
    assert [await launch(lens.arguments[0]["position"]) for lens in lenses] == names
    places = ["@pytest", "top = 1", "size = 1", "deep = 1"]
    assert [await launch(tests.at(place)) for place in places] == [names[0], names[0], "TestOuter", names[1]]
    with pytest.raises(Exception, match="Put the cursor in a test"):
        await launch(tests.at("def test_inner"))
    assert not await editor.open("test_other.py", "def test_plain(): ...\n").lenses()
