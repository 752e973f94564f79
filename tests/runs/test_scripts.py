"""Scripts with a mistake that only a run shows, each with a corrected twin. The expectations are model-labelled."""

import re
from pathlib import Path

import numpy as np
from running import DATA, ROOT, run

#: A finding that each must give: its line, its kind, other lines that it names, and words of it.
FOUND = {
    "barrier_hoisted_out_of_branch": (21, "race", {22, 19}, "writes stage["),
    "barrier_under_data_condition": (21, "race", {23}, "Not all threads reach this barrier"),
    "mbarrier_count_too_high": (20, "hang", {16}, "drained, which has had 128 of the 256 arrivals"),
    "split_k_plain_store": (25, "race", {25}, "use an atomic"),
    "running_mean_updated_by_all_threads": (16, "race", {16}, "Running[0]"),
    "grid_drops_last_columns": (18, "unwritten-output", {14, 28}, "Y[:, 192:200] (64 elements)"),
    "candidate_list_overflows": (22, "out-of-bounds", set(), "as far as element 255 of kept"),
    "gathered_rows_left_unwritten": (21, "uninitialized", {23}, "of block 1 reads rows[5, 0]"),
    "workspace_lacks_last_row": (20, "uninitialized", set(), "of block 3 reads shifted[192]"),
    "triton_store_without_mask": (14, "out-of-bounds", set(), "element 3,213 of out"),
    "triton_batch_offset_overflows": (10, "overflow", {11}, "block 4 reads element -2,147,483,648"),
    "triton_slice_read_as_contiguous": (9, "out-of-bounds", set(), "strides (96, 1)"),
}
#: A run shows these only as a wrong number, and `check` names the line.
CHECKED = {
    "triton_padding_in_variance": (14, "TK001"),
    "triton_dot_rounds_to_tf32": (15, "TK002"),
    "triton_autotune_updates_in_place": (16, "TK003"),
    "triton_slice_read_as_contiguous": (9, "TK004"),
    "barrier_hoisted_out_of_branch": (19, "TL024"),
}


def test_each_mistake_fails_and_each_twin_is_clean(user):
    faulty = {*FOUND, *CHECKED, "rms_norm_wrong_divisor"}
    twins = sorted(DATA.glob("*_fixed.py"))
    assert len(twins) == len(faulty) - 1
    result, report = run(
        user, DATA / "each.py", *twins, DATA / "macro_used_twice.py", *(DATA / f"{name}.py" for name in faulty)
    )
    assert result.returncode == 1
    failed = {Path(line).stem for line in result.stdout.splitlines() if line.startswith("failed:")}
    # Whether a race spoils a script's own check is luck.
    assert {name for name in faulty if name not in FOUND or FOUND[name][1] != "race"} <= failed <= faulty
    assert {Path(each["file"]).stem for each in report["diagnostics"]} == FOUND.keys()
    for name, (line, kind, others, words) in FOUND.items():
        own = [each for each in report["diagnostics"] if Path(each["file"]).stem == name]
        (found,) = [each for each in own if (each["line"], each["kind"]) == (line, kind)]
        assert others <= {place["line"] for place in found["related"]}, name
        assert words in found["message"], name
    (hung,) = [each for each in report["launches"] if each["file"].endswith("too_high.py")]
    assert (hung["kernel"], hung["line"], hung["status"]) == ("scale_rows", 7, "faulted")
    assert {each["status"] for each in report["launches"] if "_fixed" in each["file"]} == {"ran"}


def test_what_nothing_sets_is_found_on_its_line(user):
    script = DATA / "never_set.py"
    lines = enumerate(script.read_text().split("\n"), 1)
    marks = {(number, mark[1]): mark[2] for number, line in lines if (mark := re.search(r"# (RN\d+): (.*)", line))}
    result, report = run(user, script)
    found = {(each["line"], each["code"]): each["message"] for each in report["diagnostics"]}
    assert found.keys() == marks.keys(), result.stderr
    assert all(words in found[place] for place, words in marks.items()), found
    assert "tilescope-site" not in result.stderr


def test_check_names_what_a_run_cannot(user):
    user.replay()
    files = [DATA / f"{name}{end}.py" for name in CHECKED for end in ("", "_fixed")]
    result = user.run("check", *files, "--target", "sm_90a", "--up-to", "source", "--python", user.python)
    said = {
        (Path(line.split(":")[0]).stem, int(line.split(":")[1]), line.split()[2]) for line in result.stdout.splitlines()
    }
    assert said == {(name, line, code + ":") for name, (line, code) in CHECKED.items()}


def test_gemm_and_attention_agree_with_a_hopper_gpu(user):
    result, report = run(user, "--target", "H100", DATA / "whole_kernels.py", user.home / "ours.npz")
    assert (result.returncode, report["diagnostics"]) == (0, [])
    assert result.stdout.split() == ["tma_load", "tma_store", "wgmma", "warpgroup_reg_dealloc"]
    ours, theirs = np.load(user.home / "ours.npz"), np.load(ROOT / "tests/data/simulator/whole_kernels.npz")
    assert len(theirs) == 4
    for name, recorded in theirs.items():
        # Attention uses ex2.approx, whose error can tip the rounding to float16.
        np.testing.assert_allclose(ours[name], recorded, rtol=0, atol=0 if "GEMM" in name else 2**-11, err_msg=name)
