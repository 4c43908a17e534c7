"""The values that searches return. All can be pickled."""
from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal, overload

from . import _native


@dataclass(slots=True)
class Hit:
    salt: int
    digest: str
    """In lower-case hex."""
    fields: dict[str, str]
    """The other keys of a hit in the command line's JSON, such as "salt_text" or "address"."""


@dataclass(slots=True)
class Result:
    status: Literal["found", "exhausted", "stopped"]
    """Whether all requested hits were found, the range ended first, or `timeout` or `stop` ended the search."""
    hits: Sequence[Hit]
    """The hits below `next` in ascending order, whatever the status; with `best`, the best hit."""
    next: int | None
    """Every salt in the range below this is checked. None once 2**64 - 1 is."""
    hashes: int
    seconds: float
    backend: str
    devices: dict[str, int]
    """Each device's share of `hashes`."""
    fields: dict[str, str]
    """What the format adds to the result, such as the "date" and "rand" of a hashcash stamp."""
    id: Any = None
    """In search_many(), the job's "id"."""

    @property
    def hit(self) -> Hit:
        """The first hit. Raises LookupError if there is none."""
        if not self.hits:
            raise LookupError(f"the result has no hit: its status is {self.status!r}")
        return self.hits[0]

    @property
    def salt(self) -> int:
        return self.hit.salt

    @property
    def digest(self) -> str:
        return self.hit.digest


@dataclass(slots=True)
class Progress:
    next: int | None
    """As in Result."""
    hit_count: int
    hashes: int
    seconds: float


@dataclass(slots=True)
class Verification:
    """True if the salt is in the range and meets the conditions."""
    passes: bool
    hit: Hit
    message: bytes
    """The exact bytes that were hashed."""

    def __bool__(self) -> bool:
        return self.passes


class LazyHits(Sequence[Hit]):
    """A long list of hits, each converted on access."""

    def __init__(self, handle: _native.ResultHandle, hit_count: int) -> None:
        self._handle = handle
        self._indexes = range(hit_count)

    def __len__(self) -> int:
        return len(self._indexes)

    @overload
    def __getitem__(self, index: int) -> Hit: ...

    @overload
    def __getitem__(self, index: slice) -> list[Hit]: ...

    def __getitem__(self, index: int | slice) -> Hit | list[Hit]:
        if isinstance(index, slice):
            return [self[item_index] for item_index in self._indexes[index]]
        return _native.get_hit(self._handle, self._indexes[index])

    def __eq__(self, other: object) -> bool:
        return isinstance(other, list | LazyHits) and self[:] == other[:]

    def __reduce__(self) -> tuple[type[list[Hit]], tuple[list[Hit]]]:
        return list, (self[:],)

    def __repr__(self) -> str:
        return f"<{len(self)} hits>"


_native.set_result_classes(Hit, Result, LazyHits)
