"""What the commands report, as typed objects, for your own tests and scripts."""

from ._commands import Error, check, inspect, kernels, layout, run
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
from ._run import Finding, Place, Run, RunLaunch

__all__ = [
    "Access",
    "Buffer",
    "Call",
    "Check",
    "Diagnostic",
    "Element",
    "Error",
    "Finding",
    "Fix",
    "Hint",
    "Kernel",
    "Launch",
    "Layout",
    "Listing",
    "OtherFile",
    "Owner",
    "Place",
    "ProjectKernel",
    "Related",
    "Report",
    "Role",
    "Run",
    "RunLaunch",
    "SharedItem",
    "__version__",
    "check",
    "inspect",
    "kernels",
    "layout",
    "run",
]
