"""A kernel is compiled as its launch would compile it."""

from pathlib import Path

import pytest

from scripts import HEAD, inspect, script, size, write

TUNED = (
    HEAD
    + """
def sound(configs, named_args, **options):
    return [each for each in configs if each.kwargs["N"] != 96]

@triton.autotune(
    configs=[triton.Config({"N": 96}), triton.Config({"N": 512}, num_warps=8), triton.Config({"N": 256})],
    key=[],
    prune_configs_by={"early_config_prune": sound},
)
@triton.jit
def fill(dst, N: tl.constexpr):
    at = tl.arange(0, N)
    tl.store(dst + at, 1.0)

fill[(1,)](torch.empty(1024, device="cuda"))
"""
)


@pytest.fixture(autouse=True)
def replayed(user):
    user.replay()


def listing(user, path, name, target="sm_80"):
    result = user.run("inspect", path, "--emit", name, "--target", target, "--python", user.python)
    assert result.returncode == 0, result.stderr
    return result.stdout


def test_a_configuration_is_pruned_and_inherits_nothing(user):
    path = write(user, "k.py", TUNED)
    for call, expected in [("1", ("512", [256, 1, 1])), ("2", ("256", [128, 1, 1]))]:
        status, report = inspect(user, path, "--call", call, up_to="ptx")
        kernel = report["kernels"][0]
        assert (status, kernel["arguments"]["N"], kernel["launches"][0]["block"]) == (0, *expected)


def test_launch_options_reach_the_compiler(user):
    kernel = "@triton.jit\ndef k(p):\n    tl.store(p, tl.load(p) * tl.load(p + 1) + tl.load(p + 2))\n"
    for option, is_fused in [("", True), (", enable_fp_fusion=False", False)]:
        path = write(user, "k.py", HEAD + kernel + f"k[(1,)](torch.empty(4, device='cuda'){option})\n")
        assert ("fma.rn" in listing(user, path, "ptx")) == is_fused


def test_the_default_dtype_is_the_scripts(user):
    path = script(user, "torch.set_default_dtype(torch.float16)\nN = 64")
    assert "!tt.ptr<f16>" in listing(user, path, "ttir")


def test_a_module_can_be_moved_to_the_gpu(user):
    call = "fill[(1,)](layer.weight, layer.weight.numel())\n"
    assert size(user, script(user, "layer = torch.nn.LayerNorm(256).to('cuda')", call=call)) == 256


def test_the_pretend_gpu_has_the_targets_properties(user):
    path = script(user, "N = triton.next_power_of_2(torch.cuda.get_device_properties(0).L2_cache_size >> 20)")
    assert size(user, path, "--target", "A100") == 64
    assert size(user, path, "--target", "RTX 4090") == 128
    path = script(user, "gpu = torch.cuda.get_device_properties(0)\nN = gpu.warp_size * ('gfx942' in gpu.gcnArchName)")
    assert size(user, path, "--target", "MI300X") == 64


def test_a_bare_dtype_is_a_dtype(user):
    kernel = "@triton.jit\ndef k(p, D: tl.constexpr):\n    x = tl.zeros((32,), D)\n    tl.store(p, tl.sum(x))\n"
    path = write(user, "k.py", HEAD + kernel + "k[(1,)](torch.empty(32, device='cuda'), tl.float32)\n")
    _, report = inspect(user, path, "--set", "D=bfloat16")
    assert next(each["dtype"] for each in report["kernels"][0]["buffers"] if each["name"] == "x") == "bfloat16"


def test_a_cute_tensor_has_the_alignment_that_the_script_gave_it(user):
    text = (Path(__file__).parents[2] / "examples/cute_transpose.py").read_text()
    assert "align<16>" in listing(user, write(user, "k.py", text), "mlir")
    assert "align<16>" not in listing(user, write(user, "k.py", text.replace(", assumed_align=16", "")), "mlir")


def test_a_configuration_that_the_tuner_skips_is_no_error(user):
    text = TUNED.replace("    at = ", "    tl.static_assert(N == 256)\n    at = ")
    status, report = inspect(user, write(user, "k.py", text))
    assert (status, [each["severity"] for each in report["diagnostics"]]) == (0, ["warning"])


def test_a_model_of_performance_prunes_too(user):
    text = TUNED.replace('"early_config_prune": sound', '"perf_model": lambda **values: -values["N"], "top_k": 1')
    assert size(user, write(user, "k.py", text)) == 512
