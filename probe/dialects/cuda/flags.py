"""The compiler flags that a file may ask for. Others, such as -ccbin or -fplugin, would run programs of its choice."""

from __future__ import annotations

import ast
import re
import shlex

from ...base.failure import ProbeError

_WITH_VALUE = ("-D", "-U", "-I", "-isystem", "-include", "-std", "--std", "-maxrregcount", "--maxrregcount")
#: nvcc and hipcc put values between double quotes into shell commands, and a leading @ names a file of more flags.
_VALUE = r"""[^-@$`"\\\x00-\x1f][^$`"\\\x00-\x1f]*"""
_COMMON = rf"-[DI]{_VALUE}|-U\w+|-(isystem|include)={_VALUE}|--?std=(c|gnu)\+\+\w\w|-O[0-3]"

NVCC = (
    rf"{_COMMON}|--?(use_fast_math|extended-lambda|expt-[a-z-]+|extra-device-vectorization|restrict|lineinfo)"
    r"|--?maxrregcount=\d+|--?(ftz|fmad|prec-div|prec-sqrt)=(true|false)"
)
CLANG = (
    rf"{_COMMON}|-f(no-)?(fast-math|unroll-loops|gpu-flush-denormals-to-zero|gpu-approx-transcendentals)"
    r"|-ffp-contract=[a-z-]+|-m(no-)?(unsafe-fp-atomics|wavefrontsize64|cumode)"
)


def read(arguments: dict[str, str], allowed: str) -> list[str]:
    """The words of the argument `flags`, each flag joined to its value."""
    try:
        text = ast.literal_eval(arguments.get("flags", '""').strip())
        if not isinstance(text, str):
            raise ValueError(text)
        words = iter(shlex.split(text))
    except (ValueError, SyntaxError) as error:
        raise ProbeError("argument", 'Write flags as one string, such as flags="-DN=4 -I../include"') from error

    flags = []
    for word in words:
        flag = word + ("" if len(word) == 2 else "=") + next(words, "") if word in _WITH_VALUE else word
        if not re.fullmatch(allowed, flag):
            raise ProbeError(
                "argument",
                f"The flag {flag} is not allowed: use -D, -U, -I, -std, -O and switches for device code, "
                'with no $, `, " or \\ in their values',
            )
        name, _, value = flag.partition("=")
        flags += [name, value] if name in ("-isystem", "-include") else [flag]
    return flags
