"""Lets the simulator see a read of a fragment that nothing has filled.

To nvcc such a read is undefined, and may come out as any value or be dropped. So each array starts with a word read
from local memory that nothing writes. Where the kernel fills the array, nvcc removes that again.
"""

from __future__ import annotations

import re

#: A narrow integer may be filled a few bits at a time. A longer array is in local memory anyway.
ARRAY = re.compile(r"^ *(?:float|double|half_t|bfloat16_t|int|uint|u?int64_t) (\w+)\[(\d{1,3})\];", re.MULTILINE)
_MARK = (
    r"\g<0> { unsigned long long tilescope_word;"
    r' asm("{ .local .b64 _\1; ld.local.b64 %0, [_\1]; }" : "=l"(tilescope_word));'
    r' _Pragma("unroll") for (int tilescope_at = 0; tilescope_at < \2; ++tilescope_at)'
    r" memcpy(\1 + tilescope_at, &tilescope_word, sizeof \1[0]); }"
)


def marked(source: str) -> str:
    """Every line keeps its number."""
    return ARRAY.sub(_MARK, source)
