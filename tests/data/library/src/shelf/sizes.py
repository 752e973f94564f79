import os

import triton.language as tl

FACTOR = tl.constexpr(float(os.environ.get("SHELF_FACTOR", "2")))
