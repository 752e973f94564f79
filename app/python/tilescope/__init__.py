"""What the commands report, as typed objects, for your own tests and scripts."""

from ._commands import Error, check, inspect, kernels, layout
from ._core import version as __version__
from ._layout import Element, Layout, Owner
from ._report import (
    Access,
    Buffer,
    Call,
    Check,
    Diagnostic,
    Fix,
    Hint,
    Kernel,
    Launch,
    Listing,
    OtherFile,
    ProjectKernel,
    Related,
    Report,
    Role,
    SharedItem,
)

__all__ = [
    "Access",
    "Buffer",
    "Call",
    "Check",
    "Diagnostic",
    "Element",
    "Error",
    "Fix",
    "Hint",
    "Kernel",
    "Launch",
    "Layout",
    "Listing",
    "OtherFile",
    "Owner",
    "ProjectKernel",
    "Related",
    "Report",
    "Role",
    "SharedItem",
    "__version__",
    "check",
    "inspect",
    "kernels",
    "layout",
]
