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


def round_trips(log):
    """Until the compiler's first facts come: how often the link has turned from sending to receiving."""
    ways = []
    for line in log.read_text().splitlines():
        message = json.loads(line[2:] or "{}")
        data = zlib.decompress(base64.b64decode(message["data"])[4:]) if "data" in message else b""
        if message.get("type", "alive") != "alive":
            ways.append(line[0])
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
        kernel = editor.open("kernel.py", KERNEL)
        await shows(kernel, "tensor<32xf32>")
        assert (await kernel.status()).startswith("sm_80: ")
        await until(lambda: len([each for each in far.commands() if "--host" not in each]) <= 3)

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

        (link,) = (pid for pid, parent in far.processes().items() if parent not in far.processes())
        far.kill(link)
        await until(far.is_left_clean)
        kernel.replace("3.5", "4.5")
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
