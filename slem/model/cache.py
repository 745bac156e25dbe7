"""A bounded store of fitted models, shared by a learner and those derived from it."""

import threading
from collections.abc import Callable, Hashable
from contextlib import suppress
from operator import itemgetter
from typing import TypeVar
from weakref import WeakValueDictionary

from cachetools import LRUCache

from slem.progress import awaiting, checkpoint

Value = TypeVar("Value")

_FEWEST_ENTRIES, _MOST_ENTRIES = 4, 400
_MOST_NUMBERS = 50_000_000
_NUMBERS_PER_ROW = 100  # room for all that one question needs, which would else be fitted anew


class Cache:
    """Keeps the most recently used entries, and makes each only once. It is saved empty.

    An entry that is in use elsewhere, as a learner's own models are, needs no room to be found.
    """

    def __init__(self, rows: int = 0) -> None:
        self._rows, room = rows, max(_MOST_NUMBERS, _NUMBERS_PER_ROW * rows)
        self._entries: LRUCache = LRUCache(room, getsizeof=itemgetter(1))
        self._in_use: WeakValueDictionary = WeakValueDictionary()
        self._underway: dict[Hashable, tuple[int, threading.Event]] = {}
        self._lock = threading.Lock()

    def get(self, key: Hashable, make: Callable[[], Value], numbers: int) -> Value:
        """The entry under `key`, made if need be. `numbers` is roughly how many it holds."""
        mine = threading.Event()
        while True:
            with self._lock:
                if key in self._entries:
                    return self._entries[key][0]
                if (found := self._in_use.get(key)) is not None:
                    return found
                thread, done = self._underway.setdefault(key, (threading.get_ident(), mine))
            if done is mine:
                break
            with awaiting(thread):
                while not done.wait(0.02):
                    checkpoint()
        try:
            value = make()
            size = min(numbers, self._entries.maxsize // _FEWEST_ENTRIES)
            with self._lock:
                self._entries[key] = value, max(size, _MOST_NUMBERS // _MOST_ENTRIES)
            self.know(key, value)
            return value
        finally:  # after a failure or a cancellation, a waiting thread takes over
            with self._lock:
                del self._underway[key]
            mine.set()

    def know(self, key: Hashable, value: object) -> None:
        """Find `value` for as long as something else holds it."""
        with self._lock, suppress(TypeError):  # a tuple cannot be held so
            self._in_use[key] = value

    def __contains__(self, key: Hashable) -> bool:
        with self._lock:
            return key in self._entries or key in self._in_use

    def __len__(self) -> int:
        return len(self._entries)

    def __reduce__(self) -> tuple[type, tuple[int]]:
        return Cache, (self._rows,)
