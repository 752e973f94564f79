import triton
import triton.language as tl
from triton.language import no_such_function


# <typecheck> rows=MockTensor((8,), dtype="float32")
@triton.jit
def too_new(rows):
    tl.store(rows, no_such_function(rows))
