"""Small Triton scripts, and what the command makes of them."""

import json

HEAD = "import os, shutil, subprocess, sys, tempfile\nimport torch, triton\nimport triton.language as tl\n"
KERNEL = """
@triton.jit
def fill(dst, N: tl.constexpr):
    at = tl.arange(0, N)
    tl.store(dst + at, 1.0)

"""
CALL = 'fill[(1,)](torch.empty(1024, device="cuda"), N)\n'


def write(user, name, text):
    path = user.kernel.parent / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    return path


def script(user, before, after="", call=CALL, name="k.py"):
    return write(user, name, HEAD + before + "\n" + KERNEL + call + after)


def inspect(user, path, *options, up_to="ttir"):
    """The exit status and the report."""
    settings = ["--json", "--target", "sm_80", "--up-to", up_to, "--python", user.python]
    result = user.run("inspect", path, *settings, *options)
    return result.returncode, json.loads(result.stdout)


def check(user, paths, *options):
    """The exit status and a report for each, for the price of one import."""
    settings = ["--json", "--target", "sm_80", "--up-to", "ttir", "--python", user.python]
    result = user.run("check", *paths, *settings, *options)
    reports = json.loads(result.stdout)
    assert len(reports) == len(paths)
    return result.returncode, reports


def size(user, path, *options):
    return size_in(inspect(user, path, *options)[1])


def size_in(report):
    kernel = report["kernels"][0]
    assert kernel["status"] == "compiled", report["diagnostics"]
    return next(buffer["shape"][0] for buffer in kernel["buffers"] if buffer["name"] == "at")


def problems(report, path):
    """Each code, with the text of its line."""
    lines = path.read_text().split("\n")
    return [(found["code"], lines[found["line"] - 1].strip()) for found in report["diagnostics"]]
