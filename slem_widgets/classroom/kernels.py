"""One kernel for each open page, up to a limit, and none for a page that has gone."""

import asyncio
from contextvars import ContextVar
from dataclasses import dataclass
from time import monotonic
from typing import Any
from uuid import uuid4

from jupyter_server.services.kernels.kernelmanager import AsyncMappingKernelManager
from traitlets import Int, Unicode

from slem_widgets.runtime.hosts import SERVED_OPTIONS

# A page that falls silent without saying goodbye may be a sleeping laptop, and come back.
# It is waited for only briefly if it never connected, or if somebody needs its seat.
KEPT_SECONDS, BRIEFLY_KEPT_SECONDS = 1800, 120
RELOAD_SECONDS = 1  # a reload's request can overtake the old page's goodbye
LOADING_SECONDS = 20  # stopping a kernel in the middle of a cell is the last resort

# Voilà starts a request's kernel out of our sight, and does not say which it was.
_admitted: ContextVar[str] = ContextVar("admitted")


@dataclass
class Seat:
    loading: bool = True
    left: bool = False
    used: bool = False
    connections: int = 0
    last_seen: float = 0.0

    @property
    def seconds_away(self) -> float:
        return 0 if self.loading or self.connections else monotonic() - self.last_seen


class Kernels(AsyncMappingKernelManager):
    """A page takes a seat before its kernel starts, so a crowd cannot slip past the limit."""

    limit = Int().tag(config=True)
    options = Unicode().tag(config=True)  # those that `served_with` finds in each kernel

    def __init__(self, **settings: Any) -> None:
        super().__init__(cull_idle_timeout=KEPT_SECONDS, cull_interval=10, **settings)
        self.seats: dict[str, Seat] = {}
        self._free = asyncio.Semaphore(self.limit)
        self._stopping: set[asyncio.Future[None]] = set()

    async def admit(self) -> str | None:
        """The id that this request's kernel will have, or None if the room is full."""
        if self._free.locked() and self.seats:
            longest_away = max(self.seats, key=lambda key: self.seats[key].seconds_away)
            if self.seats[longest_away].seconds_away > BRIEFLY_KEPT_SECONDS:
                self._release(longest_away)
        try:
            await asyncio.wait_for(self._free.acquire(), RELOAD_SECONDS)
        except TimeoutError:
            return None
        kernel_id = str(uuid4())
        self.seats[kernel_id] = Seat()
        _admitted.set(kernel_id)
        return kernel_id

    async def start_kernel(self, **launch: Any) -> str:  # type: ignore[override, unused-ignore]
        launch["env"] = {**launch.get("env", {}), SERVED_OPTIONS: self.options}
        return await super().start_kernel(kernel_id=_admitted.get(), **launch)

    def loaded(self, kernel_id: str) -> None:
        """The notebook has run, or failed to."""
        if seat := self.seats.get(kernel_id):
            seat.loading, seat.last_seen = False, monotonic()
            if seat.left or kernel_id not in self:
                self._release(kernel_id)

    def leave(self, kernel_id: str) -> None:
        """The page has been closed or reloaded. It may say so more than once."""
        seat = self.seats.get(kernel_id)
        if seat and seat.loading:
            seat.left = True
            asyncio.get_running_loop().call_later(LOADING_SECONDS, self._release, kernel_id)
        else:
            self._release(kernel_id)

    def notify_connect(self, kernel_id: str) -> None:
        super().notify_connect(kernel_id)
        if seat := self.seats.get(kernel_id):
            seat.connections, seat.used = seat.connections + 1, True

    def notify_disconnect(self, kernel_id: str) -> None:
        super().notify_disconnect(kernel_id)
        if seat := self.seats.get(kernel_id):
            seat.connections, seat.last_seen = max(0, seat.connections - 1), monotonic()

    async def cull_kernels(self) -> None:
        """Jupyter's own rule counts from the last click, which would catch a reader's blink."""
        for kernel_id, seat in list(self.seats.items()):
            if seat.seconds_away > (KEPT_SECONDS if seat.used else BRIEFLY_KEPT_SECONDS):
                self._release(kernel_id)

    def _release(self, kernel_id: str) -> None:
        if self.seats.pop(kernel_id, None) is None:
            return
        self._free.release()
        if kernel_id in self:
            stopping = asyncio.ensure_future(self.shutdown_kernel(kernel_id))
            self._stopping.add(stopping)  # the event loop does not keep a task alive
            stopping.add_done_callback(self._stopping.discard)
