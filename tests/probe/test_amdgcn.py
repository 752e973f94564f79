"""The reading of AMDGCN assembly, and what the CUDA and HIP dialects share. No compiler runs."""

import pytest

from probe.base.failure import ProbeError
from probe.dialects.cuda import flags, messages, sources
from probe.toolchain import amdgcn

ASSEMBLY = r"""	.text
	.globl	scale                           ; -- Begin function scale
scale:                                  ; @scale
.Lfunc_begin0:
	.file	1 "/src" "caf\303\251.hip"
	.loc	1 20 0
; %bb.0:
	s_load_dword s0, s[0:1], 0x0
.Ltmp0:
	.file	2 "/src" "/include/lanes.h"
	.loc	2 7 3
	ds_bpermute_b32 v1, v2, v0
.Ltmp1:
	.loc	1 11 3
	v_add_f32_e32 v0, v0, v1
.Ltmp2:
.LBB0_1:
	.loc	1 23 1
	s_endpgm
.Lfunc_end0:
	.section	.AMDGPU.csdata,"",@progbits
; NumVgprs: 128
	.section	.debug_info,"",@progbits
	.byte	3                               ; Abbrev [3] 0x2a:0x14 DW_TAG_inlined_subroutine
	.long	.Ldebug_ranges0                 ; DW_AT_ranges
	.byte	1                               ; DW_AT_call_file
	.byte	22                              ; DW_AT_call_line
	.byte	4                               ; Abbrev [4] 0x3e:0x14 DW_TAG_inlined_subroutine
	.quad	.Ltmp0                          ; DW_AT_low_pc
	.long	.Ltmp1-.Ltmp0                   ; DW_AT_high_pc
	.byte	1                               ; DW_AT_call_file
	.byte	10                              ; DW_AT_call_line
	.section	.debug_ranges,"",@progbits
.Ldebug_ranges0:
	.quad	.Ltmp0-.Lfunc_begin0
	.quad	.Ltmp2-.Lfunc_begin0
	.quad	0
	.quad	0
	.amdgpu_metadata
amdhsa.kernels:
  - .agpr_count:     0
    .args:
      - .name:           values
        .size:           8
    .group_segment_fixed_size: 64
    .name:           scale
    .private_segment_fixed_size: 48
    .vgpr_count:     128
    .vgpr_spill_count: 10
amdhsa.version:
  - 1
	.end_amdgpu_metadata
"""


def test_an_instruction_leads_out_through_the_calls_that_were_inlined():
    listing = amdgcn.listing(ASSEMBLY, lambda chain: chain)
    file = "/src/café.hip"
    assert [(line.split()[0], site) for line, site in zip(listing["text"].split("\n"), listing["sites"])] == [
        ("scale:", 0),
        ("s_load_dword", ((file, 20),)),
        ("ds_bpermute_b32", ((file, 22), (file, 10), ("/include/lanes.h", 7))),
        ("v_add_f32_e32", ((file, 22), (file, 11))),
        (".LBB0_1:", 0),
        ("s_endpgm", ((file, 23),)),
        (";", 0),
    ]


def test_resources_come_from_the_kernel_and_not_its_arguments():
    expected = {"registers": 128, "spill_bytes": 40, "stack_bytes": 48, "static_shared": 64}
    assert amdgcn.resources(ASSEMBLY) == {"scale": expected}


@pytest.mark.parametrize(
    ("symbol", "name"),
    [
        ("plain", "plain"),
        ("_Z6reducePKfiP7Moments", "reduce"),
        ("_ZL4fill4Pair", "fill"),
        ("_Z5scaleILi4EfEvPT0_", "scale"),
        ("_ZN2ns12_GLOBAL__N_15scaleILi4EfEEvPT0_", "scale"),
        ("_ZN2nsL4copyB2v2E4Pair", "copy"),
    ],
)
def test_a_kernel_is_named_as_it_was_written(symbol, name):
    assert sources.function_name(symbol) == name


def test_flags_are_joined_to_their_values():
    given = {"flags": '''"-D N=4 -I '../my include' -std c++20 -maxrregcount 64 -isystem /opt/x --use_fast_math"'''}
    expected = ["-DN=4", "-I../my include", "-std=c++20", "-maxrregcount=64", "-isystem", "/opt/x", "--use_fast_math"]
    assert flags.read(given, flags.NVCC) == expected


@pytest.mark.parametrize("allowed", [flags.NVCC, flags.CLANG])
@pytest.mark.parametrize(
    "text",
    ["-ccbin cc", "-fplugin=x.so", "-Xcompiler -B.", "@more", "-UA;b", "-DA=$(true)", "-I`true`", "'-I\";'", "'"],
)
def test_flags_that_could_run_a_program_are_refused(text, allowed):
    with pytest.raises(ProbeError) as refusal:
        flags.read({"flags": repr(text)}, allowed)
    assert refusal.value.kind == "argument"


def test_an_error_in_a_template_leads_back_to_its_instantiation():
    output = """/cuda/include/pair.h(4): error: no operator matches
          detected during:
            instantiation of "T twice(T)" at line 11 of /src/k.cu
            instantiation of "void scale(T *)" at line 24 of /src/k.cu
/src/k.cu(30): error: another
"""
    error = messages.first_error(output, "/src/k.cu", "", ("/cuda/",))
    assert (error.kind, str(error)) == ("compiler", "no operator matches (in pair.h:4)")
    assert error.frames == [("/src/k.cu", 24), ("/src/k.cu", 11)]


def test_a_missing_header_is_reported_on_the_include():
    output = "In file included from /src/k.hip:8:\n./near.h:1:10: fatal error: 'far.h' file not found\n"
    error = messages.first_error(output, "/src/k.hip", "", ("/rocm/",))
    assert error.kind == "missing-tool"
    assert str(error).startswith("far.h not found")
    assert error.frames == [("/src/k.hip", 8), ("/src/near.h", 1)]
