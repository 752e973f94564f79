"""The language server with a host."""

import base64
import itertools
import json
import sys
import zlib

import pytest

from tests.app.lsp.lsp_editor import editing, until
from tests.conftest import ROOT

pytestmark = pytest.mark.asyncio

KERNEL = """import triton
import triton.language as tl
from sizes import WIDTH

# <typecheck> x=MockTensor((64,), dtype="float32"), grid=(1,)
@triton.jit
def fill(x):
    tl.store(x + tl.arange(0, WIDTH), 1.0)
"""
SIZES = "import triton.language as tl\nWIDTH = tl.constexpr(32)\n"


async def status_with(document, text):
    async def status():
        title = await document.status()
        return text in title and "compiling" not in title

    await until(status)


async def shows(document, text):
    async def listed():
        return "compiling" not in await document.status() and text in (await document.listing(kind="ttir")).text

    await until(listed)


def messages(log):
    for line in log.read_text().split("\n")[:-1]:
        message = json.loads(line[2:]) if line.startswith(('> {"', '< {"')) else {}
        if message.get("type", "alive") != "alive":
            data = zlib.decompress(base64.b64decode(message["data"])[4:]) if "data" in message else b""
            yield line[0], message["type"], data


def is_quiet(log):
    """The list of the compiler's names is the last thing that an editor asks for."""
    output = b"".join(data for _, kind, data in messages(log) if kind == "output")
    return b'"event":"done"' in output.partition(b'"event":"api"')[2]


def round_trips(log):
    """Until the compiler's first facts come: how often the link has turned from sending to receiving."""
    ways = []
    for way, kind, data in messages(log):
        ways += [] if kind == "watch" else [way]  # it has no answer, and belongs to the compile before
        if b'"event":"stage"' in data:
            return sum(way == ">" for way, _ in itertools.groupby(ways))
    raise AssertionError("Nothing was compiled")


async def test_edits_take_few_round_trips_and_outlive_a_cut(far):
    log = far.home / "log"
    far.suit_compilers()
    far.give_gpu()
    far.define([*far.plain_prefix(), sys.executable, ROOT / "tests/hosts/tap.py", log])
    far.write("sizes.py", SIZES)
    async with editing(far.project, far.user.home, {"trusted": True, "host": "far"}) as editor:
        await editor.open("plain.py", "print(1)").hints()
        assert not log.exists()  # nothing needs the host yet
        kernel = editor.open("kernel.py", KERNEL)
        await shows(kernel, "tensor<32xf32>")
        assert (await kernel.status()).startswith("sm_80: ")
        await until(lambda: is_quiet(log))

        # A local edit takes one: the request, and its events.
        log.write_text("")
        kernel.replace("1.0", "2.5")
        await shows(kernel, "2.5")
        assert round_trips(log) <= 1 + 2

        log.write_text("")
        far.write("notes.txt", "a file that must be sent")
        kernel.replace("2.5", "3.5")
        await shows(kernel, "3.5")
        assert round_trips(log) <= 1 + 2
        assert "notes.txt" in far.copied()

        editor.open("sizes.py", SIZES).replace("32", "64")
        await shows(kernel, "tensor<64xf32>")
        assert (far.copy() / "sizes.py").read_text() == SIZES

        far.write(".gitignore", "keys.py\n")
        editor.open("keys.py", "KEY = 'saved secret'").replace("saved", "unsaved")
        kernel.replace("3.5", "3.25")
        await shows(kernel, "3.25")
        assert not any(b"secret" in data for _, _, data in messages(log))

        (link,) = (pid for pid, parent in far.processes().items() if parent not in far.processes())
        far.kill(link)
        await until(far.is_left_clean)
        kernel.replace("3.25", "4.5")
        await status_with(kernel, "failed: compile again")
        assert any("The link to far was lost" in each.message for each in await kernel.diagnostics())
        await editor.execute("recompile", uri=kernel.uri)
        await status_with(kernel, "registers")
        await shows(kernel, "dense<4.500000e+00> : tensor<64xf32>")

        editor.configure(host="", static=True)
        await until(far.is_left_clean)


async def test_a_projects_host_needs_trust(far):
    far.define(["sh", "-c", f"touch {far.home}/started; exit 1"])
    far.write("sizes.py", SIZES)
    async with editing(far.project, far.user.home, {"host": "far"}) as editor:
        kernel = editor.open("kernel.py", KERNEL)
        await status_with(kernel, "not trusted")
        assert not (far.home / "started").exists()
        editor.configure(trusted=True)
        await status_with(kernel, "failed")
        assert (far.home / "started").exists()
