"""A read that races is no mistake if its value goes unused, as when Triton has every warp load the same elements.

The simulator can tell that only if the write comes first, and warps that keep in step have all read by then. So a plain
run of the block decides.
"""

from __future__ import annotations

import dataclasses

from .. import engine
from .orders import key_of
from .subject import Subject


def is_in_doubt(found: engine.Finding) -> bool:
    is_global_race = engine.KINDS[found.kind] == "race" and found.buffer >= 0
    return bool(is_global_race and found.block == found.other_block and found.is_write and not found.is_other_write)


def is_confirmed(subject: Subject, found: engine.Finding) -> bool:
    """Memory must be as it was before the launch, and is left so."""
    alone = dataclasses.replace(subject.launch, chosen_blocks=[found.block], is_undoable=True)
    plain = subject.program.module.run(alone, lambda _: not subject.is_interrupted())
    subject.program.module.settle(undoes=True)
    keys = [key_of(subject, each) for each in plain.findings]
    return plain.status not in ("ran", "faulted") or key_of(subject, found) in keys
