"""Whole debugging runs on the simulator, through the adapter. NumPy says what the tiles must hold."""

import base64
import re
import shutil
import time

import numpy as np
import pytest

from tests.app.dap.debug_client import Client
from tests.conftest import ROOT
from tests.runs.running import run

TILELANG, TRITON = (ROOT / f"tests/data/kernels/stepped_{name}.py" for name in ("tilelang", "triton"))
CHOICES = ROOT / "tests/data/runs/choices.cu"
A, B = (np.random.default_rng(0).integers(-3, 4, shape).astype("f4") for shape in ((1024, 128), (128, 1024)))
GEMM, HALVE = "T.gemm(a, b, acc)", "acc[i, j] = acc[i, j] * 0.5"


@pytest.fixture
def folder(tmp_path):
    np.save(tmp_path / "a.npy", A.astype("f2"))
    np.save(tmp_path / "b.npy", B.astype("f2"))
    return tmp_path


def part(block, side, depth):
    """What a block's accumulator holds after so much of the sum."""
    x, y = block
    return A[y * side : (y + 1) * side, :depth] @ B[:depth, x * side : (x + 1) * side]


def step_to(client, text, command="next"):
    for _ in range(8):
        if client.step(command) == text:
            return
    raise AssertionError(f"No step leads to {text}")


def move_focus(client, text):
    said = client.say(text)
    client.wait()
    return said


@pytest.mark.parametrize(("target", "thread", "ending"), [("sm_80", 0, "take_roots"), ("sm_90a", 128, "hang")])
def test_a_tilelang_kernel_is_stepped_both_ways(folder, target, thread, ending):
    with Client(folder, TILELANG) as client:
        client.break_at(("T.gemm", "block (5,6) if k == 1"))
        assert client.launch(str(folder), "multiply", ending, target=target) == "breakpoint", client.printed
        assert client.here() == GEMM
        assert f"Block (5,6,0), warp {thread // 32}, thread ({thread},0,0)" in client.threads()
        assert any("waits at mbarrier" in each for each in client.threads()) == (target == "sm_90a")
        np.testing.assert_array_equal(client.tile("a, stage 1"), A[768:896, 32:64])
        np.testing.assert_array_equal(client.tile("b, stage 1"), B[32:64, 640:768])
        np.testing.assert_array_equal(client.tile("acc"), part((5, 6), 128, 32))
        client.break_at()

        step_to(client, GEMM)
        np.testing.assert_array_equal(client.tile("acc"), part((5, 6), 128, 64))
        step_to(client, GEMM, "stepBack")
        np.testing.assert_array_equal(client.tile("acc"), part((5, 6), 128, 32))
        assert client.say("k") == "1"

        def address():
            return client.frames()[0]["instructionPointerReference"]

        start, line = address(), client.frames()[-1]["line"]
        client.step("next", granularity="instruction")
        assert address() != start
        assert client.ask("disassemble", memoryReference=address(), instructionCount=1)["instructions"][0][
            "instruction"
        ]
        client.step("stepBack", granularity="instruction")
        assert address() == start
        client.step("stepIn")
        assert client.frames()[-1]["line"] > line
        assert any(name.startswith("%r") for name in client.scope("Registers"))
        memory = client.ask("readMemory", memoryReference="global:A", count=8)
        np.testing.assert_array_equal(np.frombuffer(base64.b64decode(memory["data"]), "f2"), A[0, :4])

        client.break_at((HALVE, "block (5,6)"))
        assert client.move("continue") == "breakpoint"
        client.break_at()
        np.save(folder / "whole.npy", np.asfortranarray(A @ B))
        assert client.say(f"compare acc {folder}/whole.npy at 768, 640").startswith("All 16,384 elements are within")
        assert f"last written at stepped_tilelang.py:{client.line(GEMM)}," in client.say("writer acc[3, 5]")
        assert f"stepped_tilelang.py:{client.line('T.copy(B')}," in client.say("writer b[0, 3, 5]")

        # Another block is run as far as this one.
        assert "block (2,7,0)" in move_focus(client, "block (2,7)")
        assert client.here() == HALVE
        np.testing.assert_array_equal(client.tile("acc"), part((2, 7), 128, 128))

        client.step("stepOut")
        np.save(folder / "half.npy", A @ B / 2)
        assert client.say(f"compare C {folder}/half.npy").startswith("All 1,048,576 elements are within")
        assert "block (1,7,0)" in client.say("writer C[1000, 200]")
        client.say("goto C[1000, 200]")
        assert client.wait() == "step" and client.here().startswith("T.copy(acc, C")
        assert float(client.say("C[1000, 200]")) == (A @ B)[1000, 200] / 2

        assert client.move("continue") == "exception", client.printed
        assert "the product is right" in client.printed
        (follow_the_nan if ending == "take_roots" else look_at_the_hang)(client)


def test_a_name_means_the_buffer_of_its_own_kernel_and_macro_call(tmp_path):
    values = np.arange(512).reshape(16, 32)
    with Client(tmp_path, TILELANG) as client:
        client.break_at("T.copy(held, Y", "T.copy(tall")
        assert client.launch("-", "share_names", target="sm_80") == "breakpoint", client.printed
        for expected in (2 * values, 3 * values[:8], values):
            np.testing.assert_array_equal(client.tile("held"), expected)
            assert client.say("held[1, 2]") == str(expected[1, 2])
            if expected is values:
                np.testing.assert_array_equal(client.tile("wide"), values)
            ending = client.move("continue")
        assert ending == 0


def follow_the_nan(client):
    assert "RN008" in client.stop["description"] and "T.sqrt" in client.here()
    assert client.say("blockIdx.x") == "5"
    client.break_at(("T.copy(X[block", "block 5"))
    assert client.move("reverseContinue") == "breakpoint"
    client.break_at()
    assert [client.step().split()[-1] for _ in range(4)] == ["64):", "2", "j])", "0])"]
    client.break_at(("T.copy(X[block", "block 5"))
    assert client.move("reverseContinue") == "breakpoint"
    client.break_at()
    row = client.children(client.scope("Tiles")["part"])["[3]"]
    data = client.ask("dataBreakpointInfo", variablesReference=row["variablesReference"], name="[3, 9]")["dataId"]
    (watch,) = client.ask("setDataBreakpoints", breakpoints=[{"dataId": data, "condition": "nan"}])["breakpoints"]
    assert watch["verified"]
    assert client.move("continue") == "data breakpoint"
    assert client.stop["description"] == "part[3, 9] went from -1 to nan" and "T.sqrt" in client.here()
    client.say("watch part[3, 9]")
    assert client.move("reverseContinue") == "data breakpoint"
    assert client.stop["description"] == "part[3, 9] went from 1 to -1"
    client.say("unwatch")
    assert client.move("continue") == 1
    assert "The first, at [43, 9], is nan and should be 2" in client.printed


def look_at_the_hang(client):
    assert client.stop["description"].startswith("RN003")
    assert client.here() == "T.barrier_wait(filled, 0)"
    (waiting,) = client.threads()
    assert "warp 1" in waiting and "32 of 64 arrivals" in waiting
    assert client.step("stepBack")
    assert client.move("continue") == 1


@pytest.mark.parametrize("target", ["sm_80", "sm_90a"])
def test_a_triton_kernel_has_its_tiles_by_name(folder, target):
    dot = "acc = tl.dot(a, b, acc)"
    with Client(folder, TRITON) as client:
        client.break_at(("tl.dot", "block (5,6) if start == 32"))
        assert client.launch(str(folder), "multiply", target=target) == "breakpoint", client.printed
        assert client.scope("Locals")["start"]["value"] == "32"
        np.testing.assert_array_equal(client.tile("a"), A[384:448, 32:64])
        np.testing.assert_array_equal(client.tile("acc"), part((5, 6), 64, 32))
        np.testing.assert_array_equal(client.tile("rows"), [np.arange(384, 448)])
        np.testing.assert_array_equal(client.tile("sources"), 128 * np.arange(64)[:, None] + np.arange(32))
        client.break_at()

        assert [client.step().split()[0] for _ in range(5)] == ["depth", "sources", "a", "b", "acc"]
        np.testing.assert_array_equal(client.tile("acc"), part((5, 6), 64, 64))
        assert [client.step("stepBack").split()[0] for _ in range(5)] == ["b", "a", "sources", "depth", "acc"]
        np.testing.assert_array_equal(client.tile("acc"), part((5, 6), 64, 32))

        client.break_at(("acc = halve", "block (5,6)"))
        assert client.move("continue") == "breakpoint"
        assert client.step("stepIn") == "half = values * 0.5"
        assert client.step() == "return half"
        np.testing.assert_array_equal(client.tile("half"), part((5, 6), 64, 128) / 2)
        assert client.step().startswith("tl.store")
        assert "half" not in client.scope("Tiles")
        client.break_at()

        client.say("watch acc[3, 5]")
        assert client.move("reverseContinue") == "data breakpoint" and client.here() == "acc = halve(acc)"
        assert client.move("reverseContinue") == "data breakpoint" and client.here() == dot
        client.say("unwatch")
        assert client.move("continue") == 0
        assert "the product is right" in client.printed


def test_a_wrong_element_leads_to_its_write(user):
    result, report = run(user, "--on", "simulator", TRITON, user.home, "go_wrong")
    (mismatch,) = report["mismatches"]
    assert (mismatch["tensor"], mismatch["count"], mismatch["first"]) == ("y_ptr", 256, [384])
    with Client(user.home, TRITON) as client:
        store = client.line("tl.store(y_ptr")
        assert [(each["block"], each["line"]) for each in mismatch["writers"]] == [([3], store), ([8], store)]
        assert client.launch("-", "go_wrong", stopAt=mismatch["writers"][1]["stop_at"]) == "step", client.printed
        assert client.stop["description"] == "y_ptr[1024] has just been written"
        assert (client.frames()[0]["line"], client.say("blockIdx.x"), client.say("factor")) == (store, "8", "3")
        assert client.move("continue") == 1
    # Both runs drew the same random numbers.
    assert re.search(r"The first, .*", result.stderr)[0] in client.printed


def test_a_writer_is_named_only_if_it_is_known(user):
    result, report = run(user, "--on", "simulator", TRITON, "-", "disagree")
    view, changed = report["mismatches"]
    assert (view["first"], view["writers"][0]["stop_at"]["label"]) == ([84], "y_ptr[384]")
    assert "Wrong elements in a view of y_ptr" in result.stderr
    assert (changed["first"], changed["writers"]) == ([5], [])
    assert "The script changed the tensor after the launch" in result.stderr


def test_a_stop_in_a_later_block_changes_no_finding(tmp_path):
    with Client(tmp_path, TRITON) as client:
        client.break_at("half = values", ("x_ptr +=", "block 7"))
        assert client.launch("-", "update") == "breakpoint", client.printed
        inner, outer = client.frames()
        assert inner["name"] == "halve"
        values = (client.ask("evaluate", expression="values[1]", frameId=each["id"]) for each in (inner, outer))
        assert [each["result"] for each in values] == ["67", "65"]
        assert [client.say(each) for each in ("WIDTH", "x_ptr[1]", "*(x_ptr + 1)")] == ["32", "2", "65"]
        assert "names a block or a thread that add_one lacks" in client.printed
        # Only the second launch has a race.
        assert client.move("continue") == "exception"
        assert client.stop["description"].startswith("RN002") and client.say("WIDTH") == "128"


def test_a_finding_stops_with_its_thread_in_focus(tmp_path):
    with Client(tmp_path, TRITON) as client:
        assert client.launch("-", "overrun") == "exception", client.printed
        assert client.stop["description"].startswith("RN001") and client.here().startswith("tl.store(y_ptr")
        assert (client.say("blockIdx.x"), client.say("threadIdx.x")) == ("9", "118")
        assert client.say("at[118]") == "1270"


def test_bad_questions_are_refused(tmp_path):
    with Client(tmp_path, TRITON) as client:
        assert "simulator" in client.refusal("launch", program=client.script, on="moon")
        assert "for the simulator" in client.refusal("launch", program=client.script, on="gpu", target="sm_80")
        client.break_at(("tl.store(y_ptr", "nothing > 1"))
        assert client.launch("-", "go_wrong") == "breakpoint"
        np.save(tmp_path / "short.npy", np.zeros(5))
        np.save(tmp_path / "words.npy", np.array(["a"]))
        (tmp_path / "cut.npy").write_bytes((tmp_path / "short.npy").read_bytes()[:-3])
        for text, complaint in {
            "writer x[128]": "has no element [128]",
            "writer z[0]": "There is no tile or tensor z",
            "watch nan at[0]": "cannot be a NaN",
            "block 10": "no such thread",
            "__import__('os')": "cannot be evaluated",
            f"compare x {tmp_path}/short.npy": "[128], and the reference [5]",
            f"compare x {tmp_path}/short.npy at 2": "does not fit",
            f"compare x {tmp_path}/words.npy": "plain numbers",
            f"compare x {tmp_path}/cut.npy": "cut short",
            f"compare x {tmp_path}": "Cannot read",
            f"compare x {TRITON}": "not an array",
        }.items():
            assert complaint in client.refusal("evaluate", expression=text, context="repl"), text
        client.break_at()
        assert client.move("continue") == 1
        assert "There is no nothing here" in client.printed


def test_a_block_of_a_huge_grid_comes_first_and_can_be_paused(tmp_path):
    """Each block of this launch spins for ever, so no other could have run before."""
    with Client(tmp_path, CHOICES) as client:
        client.break_at(("values[choice ==", "block 4000 thread 9"))
        assert client.launch("e") == "breakpoint", client.printed
        assert client.threads() == ["Block (4000,0,0), warp 0, thread (9,0,0)"]
        client.break_at()
        for reason in ("exception", "pause"):
            client.ask("continue", threadId=client.stop["threadId"])
            time.sleep(1)
            assert client.move("pause") == reason
        client.ask("terminate")


def test_a_suppressed_finding_does_not_stop(tmp_path):
    with Client(tmp_path, CHOICES) as client:
        assert client.launch("s") == 0, client.printed


def test_each_kernel_stops_once_on_launch(tmp_path):
    with Client(tmp_path, CHOICES) as client:
        assert client.launch("p", breakOnLaunch=True) == "entry", client.printed
        assert client.here().startswith("const int own")
        assert client.move("continue") == 0
        assert client.printed.count("thread 133 16.5") == 3


def test_cutile_is_stepped_by_its_lines(tmp_path):
    """From the temporary folder, whose name the tools' output must keep."""
    with Client(tmp_path, shutil.copy(ROOT / "examples/cutile_matmul.py", tmp_path)) as client:
        client.break_at(("ct.mma", "block (1,2)"))
        assert client.launch() == "breakpoint", client.printed
        client.break_at()
        assert "ct.mma" in client.here() and "ct.mma" not in client.step()
        assert "ct.mma" in client.step("stepBack")
        assert client.move("continue") == 0
