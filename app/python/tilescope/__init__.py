"""What `tilescope inspect` and `tilescope layout` report, as typed objects, for your own tests and scripts."""

from ._commands import Error, inspect, layout
from ._core import version as __version__
from ._layout import Element, Layout, Owner
from ._report import (
    Access,
    Buffer,
    Call,
    Diagnostic,
    Fix,
    Hint,
    Kernel,
    Launch,
    Listing,
    Related,
    Report,
    Role,
    SharedItem,
)

__all__ = [
    "Access",
    "Buffer",
    "Call",
    "Diagnostic",
    "Element",
    "Error",
    "Fix",
    "Hint",
    "Kernel",
    "Launch",
    "Layout",
    "Listing",
    "Owner",
    "Related",
    "Report",
    "Role",
    "SharedItem",
    "__version__",
    "inspect",
    "layout",
]
