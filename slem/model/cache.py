"""A bounded store of fitted models, shared by a learner and those derived from it."""

import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable
from typing import Any, TypeVar

Value = TypeVar("Value")

_MOST_ENTRIES = 200
_MOST_NUMBERS = 50_000_000


class Cache:
    """Keeps the most recently used entries. It is saved empty."""

    def __init__(self) -> None:
        self._entries: OrderedDict[Hashable, tuple[Any, int]] = OrderedDict()
        self._lock = threading.Lock()

    def get(self, key: Hashable, make: Callable[[], Value], numbers: int) -> Value:
        """The entry under `key`, made if need be. `numbers` is roughly how many it holds."""
        with self._lock:
            if key in self._entries:
                self._entries.move_to_end(key)
                return self._entries[key][0]
        value = make()
        with self._lock:
            self._entries[key] = value, numbers
            while len(self._entries) > _MOST_ENTRIES or self._numbers() > _MOST_NUMBERS:
                self._entries.popitem(last=False)
        return value

    def __contains__(self, key: Hashable) -> bool:
        return key in self._entries

    def __len__(self) -> int:
        return len(self._entries)

    def __reduce__(self) -> tuple[type, tuple[()]]:
        return Cache, ()

    def _numbers(self) -> int:
        return sum(numbers for _, numbers in self._entries.values())
