"""One kernel for each open page, up to a limit, and none for a page that has gone."""

import asyncio
import os
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from time import monotonic
from typing import Any
from uuid import uuid4

from jupyter_server.services.kernels.kernelmanager import AsyncMappingKernelManager
from traitlets import Int, Unicode

from slem_widgets.runtime.hosts import SERVED_COURSE, SERVED_OPTIONS

# A page that falls silent without saying goodbye may be a sleeping laptop, and come back.
# It is waited for only briefly if it never connected, or if somebody needs its seat.
KEPT_SECONDS, BRIEFLY_KEPT_SECONDS = 1800, 120
HELD_SECONDS = 6  # a page that says goodbye may be reloading, so its browser has first claim
RELOAD_SECONDS = 1  # a reload's request can overtake the old page's goodbye
LOADING_SECONDS = 20  # stopping a kernel in the middle of a cell is the last resort
_POLL_SECONDS = 0.1

# The pages share the cores, so a pool of threads in each would only make them all wait.
_ONE_THREAD = {"OMP_NUM_THREADS": "1", "VECLIB_MAXIMUM_THREADS": "1"}
_NO_HISTORY = "--HistoryManager.enabled=False"  # or every kernel writes to one file of the user's

# Voilà starts a request's kernel out of our sight, and does not say which it was.
_admitted: ContextVar[str] = ContextVar("admitted")


@dataclass
class Seat:
    browser: str
    loading: bool = True
    left: bool = False
    used: bool = False
    connections: int = 0
    last_seen: float = 0.0

    @property
    def seconds_away(self) -> float:
        return 0 if self.loading or self.connections else monotonic() - self.last_seen

    @property
    def expired(self) -> bool:
        patience = KEPT_SECONDS if self.used else BRIEFLY_KEPT_SECONDS
        return self.seconds_away > (HELD_SECONDS if self.left else patience)

    def is_open_to(self, browser: str) -> bool:
        if self.loading or self.connections:
            return False
        if browser == self.browser and (self.left or self.used):
            return True
        return self.expired or self.seconds_away > BRIEFLY_KEPT_SECONDS


class Kernels(AsyncMappingKernelManager):
    """A page takes a seat before its kernel starts, so a crowd cannot slip past the limit."""

    limit = Int().tag(config=True)
    options = Unicode().tag(config=True)  # those that `served_with` finds in each kernel
    course = Unicode().tag(config=True)

    def __init__(self, **settings: Any) -> None:
        super().__init__(cull_idle_timeout=KEPT_SECONDS, cull_interval=10, **settings)
        self.seats: dict[str, Seat] = {}
        self.turns = asyncio.Semaphore(max(2, os.cpu_count() or 0))
        self._stopping: dict[str, asyncio.Future[None]] = {}

    async def admit(self, browser: str) -> str | None:
        """The id that this request's kernel will have, or None if the room is full."""
        waited = 0.0
        while not self._make_room(browser):
            one_is_held = any(seat.left for seat in self.seats.values())
            if waited > RELOAD_SECONDS + (HELD_SECONDS if one_is_held else 0):
                return None
            await asyncio.sleep(_POLL_SECONDS)
            waited += _POLL_SECONDS
        kernel_id = str(uuid4())
        self.seats[kernel_id] = Seat(browser)
        _admitted.set(kernel_id)
        return kernel_id

    @asynccontextmanager
    async def turn_to_load(self) -> AsyncIterator[None]:
        """Pages that all load at once are all slow, and Voilà gives up on a kernel after a minute.

        A turn runs out, so that a page that is stuck holds nobody up for long.
        """
        await self.turns.acquire()
        turn = asyncio.ensure_future(asyncio.sleep(LOADING_SECONDS))
        turn.add_done_callback(lambda _: self.turns.release())
        try:
            yield
        finally:
            turn.cancel()

    def has_seated(self, browser: str) -> bool:
        return any(seat.browser == browser for seat in self.seats.values())

    def is_loading(self, kernel_id: str) -> bool:
        return kernel_id in self.seats and self.seats[kernel_id].loading

    async def start_kernel(self, **launch: Any) -> str:  # type: ignore[override, unused-ignore]
        ours = {SERVED_OPTIONS: self.options, SERVED_COURSE: self.course}
        launch |= {"env": _ONE_THREAD | launch["env"] | ours, "extra_arguments": [_NO_HISTORY]}
        return await super().start_kernel(kernel_id=_admitted.get(), **launch)

    def loaded(self, kernel_id: str) -> None:
        """The notebook has run, or failed to, or will not be waited for."""
        seat = self.seats.get(kernel_id)
        if seat and seat.loading:
            seat.loading, seat.last_seen = False, monotonic()
            seat.left |= kernel_id not in self
        if seat is None or seat.left:
            self._stop(kernel_id)

    def leave(self, kernel_id: str) -> None:
        """The page has been closed or reloaded. It may say so more than once."""
        seat = self.seats.get(kernel_id)
        if seat is None or seat.left:
            return
        seat.left, seat.connections, seat.last_seen = True, 0, monotonic()
        if seat.loading:
            asyncio.get_running_loop().call_later(LOADING_SECONDS, self.loaded, kernel_id)
        else:
            self._stop(kernel_id)

    def notify_connect(self, kernel_id: str) -> None:
        super().notify_connect(kernel_id)
        if (seat := self.seats.get(kernel_id)) and not seat.left:
            seat.connections, seat.used = seat.connections + 1, True

    def notify_disconnect(self, kernel_id: str) -> None:
        super().notify_disconnect(kernel_id)
        if (seat := self.seats.get(kernel_id)) and not seat.left:
            seat.connections, seat.last_seen = max(0, seat.connections - 1), monotonic()

    async def cull_kernels(self) -> None:
        """Jupyter's own rule counts from the last click, which would catch a reader's blink."""
        for kernel_id in [key for key, seat in self.seats.items() if seat.expired]:
            self._clear(kernel_id)

    def _make_room(self, browser: str) -> bool:
        def claim(kernel_id: str) -> tuple[bool, bool, float]:
            seat = self.seats[kernel_id]
            return seat.left, seat.browser == browser, seat.seconds_away

        open_seats = [key for key, seat in self.seats.items() if seat.is_open_to(browser)]
        if len(self.seats) >= self.limit and open_seats:
            self._clear(max(open_seats, key=claim))
        return len(self.seats) < self.limit

    def _clear(self, kernel_id: str) -> None:
        del self.seats[kernel_id]
        self._stop(kernel_id)

    def _stop(self, kernel_id: str) -> None:
        if kernel_id in self and kernel_id not in self._stopping:
            self._stopping[kernel_id] = asyncio.ensure_future(self.shutdown_kernel(kernel_id))
            self._stopping[kernel_id].add_done_callback(lambda _: self._stopping.pop(kernel_id))
