from .ops import scale, shift

__all__ = ["scale", "shift"]
