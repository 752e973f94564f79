"""What this machine lets us use. It must agree with analysis/runtime/hosts/capacity.cpp."""

from __future__ import annotations

import os


def _numbers(*paths: str) -> list[int]:
    """Empty where a file is missing or sets no limit."""
    numbers: list[int] = []
    for path in paths:
        try:
            with open(path, encoding="ascii") as file:
                numbers += map(int, file.read().split())
        except (OSError, ValueError):
            return []
    return numbers if all(number > 0 for number in numbers) else []


def _groups(root: str) -> list[str]:
    """Our control groups, and those above them."""
    try:
        with open(f"{root}/proc/self/cgroup", encoding="utf-8", errors="surrogateescape") as file:
            entries = [line.rstrip("\n").split(":", 2) for line in file]
    except OSError:
        return []
    return [
        f"{root}/sys/fs/cgroup/{controllers}" + "/".join(path.split("/")[:depth])
        for _, controllers, path in entries
        for depth in range(1, path.count("/") + 2)
    ]


def within_control_groups(cores: int, memory: int, root: str = "") -> tuple[int, int]:
    for group in _groups(root):
        memory = min([memory, *_numbers(f"{group}/memory.max"), *_numbers(f"{group}/memory.limit_in_bytes")])
        share = _numbers(f"{group}/cpu.max") or _numbers(f"{group}/cpu.cfs_quota_us", f"{group}/cpu.cfs_period_us")
        if len(share) == 2:
            cores = min(cores, -(-share[0] // share[1]))
    return cores, memory


def describe() -> tuple[int, int]:
    """The cores, and the bytes of memory."""
    memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGESIZE")
    return within_control_groups(len(os.sched_getaffinity(0)), memory)
