"""Drives editors/nvim in a real headless Neovim, against the real `tilescope lsp` and `tilescope dap`."""

import contextlib
import json
import os
import shutil
import subprocess
import threading
import time
from pathlib import Path

import pynvim
import pytest

ROOT = Path(__file__).resolve().parents[2]
GEMM = ROOT / "examples/gemm.py"
NOT_CLEARED = ROOT / "tests/data/cases/accumulator_not_cleared.py"
PATIENCE = 180

SET_UP = """
local plugin, binary, options = ...
vim.opt.runtimepath:prepend(plugin)
vim.cmd.runtime("plugin/tilescope.lua")
vim.o.columns = 200
notices = {}
vim.notify = function(text) table.insert(notices, text) end
vim.lsp.config("tilescope", { cmd = { binary, "lsp" }, settings = { tilescope = options } })
vim.lsp.enable("tilescope")
"""

# Debian and conda-forge lack nvim-dap. This has its tables, and resolves a configuration in the order that it does.
DAP_STAND_IN = """
local dap = { adapters = {}, configurations = { python = { { type = "python", name = "Another debugger" } } } }
function dap.run(configuration)
  dap.adapters[configuration.type](function(adapter)
    adapter.enrich_config(configuration, function(launch)
      started = { type = adapter.type, command = { adapter.command, unpack(adapter.args) }, launch = launch }
    end)
  end, configuration)
end
package.loaded.dap = dap
"""


def tool(variable, default):
    path = Path(os.environ.get(variable, ROOT / default)).absolute()
    assert os.access(path, os.X_OK), f"There is no program {path}. Run ./dev test, or set {variable}."
    return str(path)


def until(probe):
    """The first true value of probe()."""
    deadline = time.monotonic() + PATIENCE
    while not (value := probe()):
        assert time.monotonic() < deadline, "timed out"
        time.sleep(0.05)
    return value


def line_with(buffer, text):
    """Counts from 0."""
    return next(index for index, line in enumerate(buffer[:]) if text in line)


class Editor:
    def __init__(self, nvim, folder):
        self.nvim = nvim
        self.folder = folder
        self.lua = nvim.exec_lua

    def open(self, file):
        copy = shutil.copy(file, self.folder)
        self.nvim.command("silent %bwipeout!")
        self.lua("notices, started, package.loaded.dap = {}, nil, nil")  # tests share an editor
        self.lua("vim.cmd.edit(vim.fn.fnameescape(...))", copy)
        until(lambda: self.lua("return #vim.lsp.get_clients({ bufnr = 0 })"))
        return self.nvim.current.buffer

    def go_to(self, line):
        self.nvim.input(f"{line + 1}G^")

    def hints(self, line):
        hints = [entry["inlay_hint"] for entry in self.lua("return vim.lsp.inlay_hint.get({ bufnr = 0 })")]
        labels = [hint["label"] for hint in hints if hint["position"]["line"] == line]
        return "".join(label if isinstance(label, str) else label[0]["value"] for label in labels)

    def diagnostics(self, code):
        return [entry for entry in self.lua("return vim.diagnostic.get(0)") if entry["code"] == code]

    def lenses(self):
        return self.lua("""
            if not vim.lsp.codelens.enable then return vim.lsp.codelens.get(0) end
            return vim.tbl_map(function(entry) return entry.lens end, vim.lsp.codelens.get({ bufnr = 0 }))
        """)

    def run_lens(self, name, **argument):
        def matches(command):
            return command["command"] == name and argument.items() <= command["arguments"][0].items()

        command = until(lambda: next(filter(matches, (lens["command"] for lens in self.lenses())), None))
        self.lua("vim.lsp.get_clients({ bufnr = 0 })[1]:exec_cmd(..., { bufnr = 0 })", command)

    def listing_window(self):
        def find():
            assert self.lua("return notices") == []
            return [window for window in self.nvim.windows if window.buffer.name.startswith("tilescope://")]

        return until(find)[0]

    def linked(self, buffer):
        marks = self.nvim.api.buf_get_extmarks(buffer, self.nvim.api.create_namespace("tilescope.link"), 0, -1, {})
        return [line for _, line, _ in marks]


@contextlib.contextmanager
def start_editor(folder, **options):
    project = folder / "a project"
    project.mkdir()
    (project / "pyproject.toml").touch()
    homes = [f"XDG_{name}_HOME={folder / name.lower()}" for name in ("CONFIG", "DATA", "STATE", "CACHE")]
    program = tool("TILESCOPE_NVIM", ".venv/tools/nvim/bin/nvim")
    nvim = pynvim.attach("child", argv=["env", *homes, program, "--clean", "-n", "--embed", "--headless"])
    try:
        nvim.exec_lua(SET_UP, str(ROOT / "editors/nvim"), tool("TILESCOPE_BINARY", "build/bin/tilescope"), options)
        yield Editor(nvim, project)
        assert nvim.vvars["errmsg"] == ""
    finally:
        with contextlib.suppress(EOFError):  # it exits before it answers
            nvim.quit()
        nvim.close()


@pytest.fixture
def static(tmp_path):
    with start_editor(tmp_path, static=True) as editor:
        yield editor


@pytest.fixture(scope="module")
def compiling(tmp_path_factory, replaying_python):
    """One for all the tests, since importing TileLang takes seconds."""
    options = {"trusted": True, "pythonPath": replaying_python, "target": "sm_80"}
    with start_editor(tmp_path_factory.mktemp("compiling"), **options) as editor:
        yield editor


def test_hints_follow_an_edit(static):
    source = static.open(GEMM)
    line = line_with(source, "a = T.alloc_shared")
    until(lambda: "f16[128, 64] shared" in static.hints(line))
    static.nvim.command("%s/bk=64/bk=32/")
    until(lambda: "f16[128, 32] shared" in static.hints(line))


def test_a_diagnostic_and_its_quick_fix(static):
    source = static.open(NOT_CLEARED)
    line = line_with(source, "# <- here")
    [diagnostic] = until(lambda: static.diagnostics("TL013"))
    assert (diagnostic["lnum"], diagnostic["severity"]) == (line, 2)
    assert "read before anything writes it" in diagnostic["message"]

    static.go_to(line)
    static.lua("""vim.lsp.buf.code_action({ apply = true, filter = function(action)
        return action.title == "Add T.clear(total)"
    end })""")
    until(lambda: not static.diagnostics("TL013"))
    assert source[line_with(source, "T.Pipelined") - 1] == "            T.clear(total)"


def test_each_memory_scope_has_its_own_colour(static):
    source = static.open(GEMM)
    colours = set()
    for text, scope in [("A[y", "globalMemory"), ("a, b, acc", "sharedMemory"), ("acc[i", "fragment")]:
        line = line_with(source, text)
        place = (line, source[line].index(text))
        [token] = until(lambda place=place: static.lua("return vim.lsp.semantic_tokens.get_at_pos(0, ...)", *place))
        assert (token["type"], token["modifiers"]) == ("variable", {scope: True})
        static.nvim.command("colorscheme default")
        colours.add(static.nvim.api.get_hl(0, {"name": f"@lsp.typemod.variable.{scope}"})["fg"])
    assert len(colours) == 3


def test_code_lenses_follow_their_kernel(compiling):
    source = compiling.open(GEMM)
    [line] = until(lambda: {lens["range"]["start"]["line"] for lens in compiling.lenses()})
    source.append(["", ""], 1)
    until(lambda: {lens["range"]["start"]["line"] for lens in compiling.lenses()} == {line + 2})


def test_without_a_compile_there_is_a_message_and_no_split(static):
    static.open(GEMM)
    static.nvim.command("TilescopeSource")
    [notice] = until(lambda: static.lua("return notices"))
    assert notice.startswith("Tilescope: ")
    assert len(static.nvim.windows) == 1


def test_generated_source_is_linked_both_ways(compiling):
    source = compiling.open(GEMM)
    source_window = compiling.nvim.current.window
    compiling.nvim.command("TilescopeSource")
    window = compiling.listing_window()
    listing = window.buffer
    assert any("__global__" in line for line in listing[:])
    assert (listing.options["modifiable"], listing.options["syntax"]) == (False, "cuda")
    assert compiling.nvim.current.window == source_window

    gemm = line_with(source, "T.gemm(")
    compiling.go_to(gemm)
    until(lambda: compiling.linked(source) == [gemm])
    made = compiling.linked(listing)
    assert line_with(listing, "mma_sync<") in made
    assert window.cursor[0] - 1 in made

    compiling.nvim.current.window = window
    compiling.go_to(line_with(listing, "max("))
    relu = line_with(source, "T.max(")
    until(lambda: compiling.linked(source) == [relu])
    assert source_window.cursor[0] - 1 == relu

    compiling.nvim.command("close")
    assert not listing.valid
    assert compiling.linked(source) == []


def test_generated_source_follows_edits(compiling):
    source = compiling.open(GEMM)
    compiling.nvim.command("TilescopeSource")
    listing = compiling.listing_window().buffer
    relu = line_with(source, "T.max(")
    indent = " " * 16

    source[relu : relu + 1] = [f"{indent}acc[i, j] = T.exp(", f"{indent}    acc[i, j]", f"{indent})"]
    until(lambda: any("expf(" in line for line in listing[:]))
    compiling.go_to(relu + 1)
    until(lambda: compiling.linked(source) == [relu, relu + 1, relu + 2])
    assert line_with(listing, "expf(") in compiling.linked(listing)

    source[relu + 1] = f"{indent}    no_such_name"
    until(
        lambda: "out of date" in listing.vars["tilescope_title"] and "compiling" not in listing.vars["tilescope_title"]
    )
    assert compiling.linked(listing) == []

    source[relu + 1] = f"{indent}    acc[i, j]"
    until(lambda: "out of date" not in listing.vars["tilescope_title"])
    assert line_with(listing, "expf(") in compiling.linked(listing)


def test_a_lens_or_the_command_opens_another_kind_in_the_same_split(compiling):
    compiling.open(GEMM)
    compiling.run_lens("tilescope.openListing", kind="ptx")
    listing = compiling.listing_window().buffer
    assert ".target sm_80" in listing[:]

    assert compiling.nvim.funcs.getcompletion("TilescopeSource sa", "cmdline") == ["sass"]
    compiling.nvim.command("TilescopeSource sass")
    until(lambda: any("HMMA" in line for line in listing[:]))
    assert len(compiling.nvim.windows) == 2


def output_of_launch(command, launch, cache):
    """Starts an adapter as a client would, and returns all that it prints until the program ends."""
    environment = {**os.environ, "XDG_CACHE_HOME": str(cache), "XDG_CONFIG_HOME": str(cache)}
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=environment) as adapter:
        watchdog = threading.Timer(PATIENCE, adapter.kill)
        watchdog.start()
        try:
            requests = {"initialize": {"adapterID": "tilescope"}, "launch": launch, "configurationDone": {}}
            for number, (name, arguments) in enumerate(requests.items(), 1):
                body = json.dumps({"seq": number, "type": "request", "command": name, "arguments": arguments}).encode()
                adapter.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
            adapter.stdin.flush()
            output = ""
            while header := adapter.stdout.readline():
                adapter.stdout.readline()
                message = json.loads(adapter.stdout.read(int(header.split(b":")[1])))
                assert message.get("success", True), message
                if message.get("event") == "terminated":
                    break
                output += message["body"]["output"] if message.get("event") == "output" else ""
            return output
        finally:
            watchdog.cancel()


def test_the_debug_lens_starts_the_adapter(compiling, tmp_path):
    source = compiling.open(GEMM)
    compiling.run_lens("tilescope.debug")
    assert "needs nvim-dap" in compiling.lua("return notices")[0]

    compiling.lua(DAP_STAND_IN)
    compiling.lua("require('tilescope.dap').setup({ cudaGdbPath = 'gdb', args = { 'two words' } })")
    compiling.run_lens("tilescope.debug")
    names = [entry["name"] for entry in compiling.lua("return require('dap').configurations.python")]
    assert names == ["Another debugger", "Debug CUDA Kernel"]
    started = compiling.lua("return started")
    assert (started["type"], started["launch"]["program"]) == ("executable", source.name)

    # Plain gdb can run a script that needs no GPU.
    Path(source.name).write_text("import sys\nprint('ran', sys.argv[1:], 'in', sys.prefix)\n")
    output = output_of_launch(started["command"], started["launch"], tmp_path)
    assert f"ran ['two words'] in {ROOT / '.venv'}" in output


def test_the_lens_of_a_test_debugs_it_alone(compiling):
    compiling.open(ROOT / "tests/data/debugged/test_scaling.py")
    compiling.lua(DAP_STAND_IN)
    compiling.run_lens("tilescope.debugTest")
    launch = until(lambda: compiling.lua("return started"))["launch"]
    assert (launch["module"], "program" in launch) == ("pytest", False)
    assert launch["args"][0].endswith("test_scaling.py::test_is_not_the_one")


def test_a_run_shows_its_output_and_marks_what_it_found(compiling):
    source = compiling.open(ROOT / "tests/data/runs/choices.cu")
    compiling.nvim.command("TilescopeRun outside")
    [found] = until(lambda: compiling.diagnostics("RN001"))
    assert found["lnum"] == line_with(source, "past the")
    output = compiling.listing_window().buffer
    until(lambda: any("RN001" in line for line in output[:]))
