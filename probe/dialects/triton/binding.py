"""Which of an autotuner's configurations a compile takes."""

from __future__ import annotations

from typing import Any

import triton


def choose(configurations: list[Any], given: dict[str, Any]) -> Any:
    """The one that the given values come from, or are nearest to; if they tell nothing, the first."""
    if not any(given.keys() & configuration.kwargs.keys() for configuration in configurations):
        return configurations[0]
    usual = triton.Config({}).all_kwargs()

    def distance(configuration: Any) -> tuple[int, int]:
        values = configuration.all_kwargs()
        differing = sum(bool(given[name] != value) for name, value in values.items() if name in given)
        return differing, sum(bool(value != usual.get(name)) for name, value in values.items() if name not in given)

    return min(configurations, key=distance)
