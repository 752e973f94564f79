"""Where each element of a tile lives. Fields have the names and meanings of the JSON's keys."""

from dataclasses import dataclass, field
from typing import Optional, Union


@dataclass(frozen=True)
class Owner:
    thread: int
    slot: int


@dataclass(frozen=True)
class Element:
    owners: tuple[Owner, ...]
    byte_offset: Optional[int]
    bank: Optional[int]
    index: Optional[int]
    needed_by: tuple[Owner, ...]
    differs: Optional[bool]


@dataclass(frozen=True)
class Layout:
    """`layout[i, j]` is an element."""

    version: int
    kernel: Optional[str]
    name: Optional[str]
    line: int
    kind: str
    shape: tuple[int, ...]
    dtype: Optional[str]
    replicas: int
    first_thread: Optional[int]
    thread_formula: Optional[str]
    index_formulas: tuple[str, ...]
    elements: tuple[Element, ...] = field(repr=False)

    def __getitem__(self, at: Union[int, tuple[int, ...]]) -> Element:
        indices = at if isinstance(at, tuple) else (at,)
        if len(indices) != len(self.shape) or not all(0 <= i < size for i, size in zip(indices, self.shape)):
            raise IndexError(f"There is no element {list(indices)}: the shape is {list(self.shape)}")
        position = 0
        for index, size in zip(indices, self.shape):
            position = position * size + index
        return self.elements[position]
