"""Who keeps a seat, on a clock that the test moves. tests/browser has the real pages."""

import asyncio
from concurrent.futures import ThreadPoolExecutor
from uuid import uuid4

import pytest

from slem_widgets.classroom import kernels as module

MINUTE = 60


class Room(module.Kernels):
    """Its kernels are only names."""

    now = 0.0

    async def visit(self, browser=None):
        if kernel_id := await self.admit(browser or uuid4().hex):
            self._kernels[kernel_id] = None
            self.loaded(kernel_id)
            self.notify_connect(kernel_id)
        return kernel_id

    async def shutdown_kernel(self, kernel_id):
        del self._kernels[kernel_id]

    async def running_after(self, seconds):
        self.now += seconds
        await self.cull_kernels()
        await asyncio.gather(*self._stopping.values())
        return set(self._kernels)


@pytest.fixture
def play(monkeypatch):
    """Runs a story in a room for two, on another thread, since Playwright keeps a loop on this."""
    room = Room(limit=2)
    monkeypatch.setattr(module, "monotonic", lambda: room.now)
    monkeypatch.setattr(module, "RELOAD_SECONDS", 0.01)
    monkeypatch.setattr(module, "HELD_SECONDS", 0.01)
    monkeypatch.setattr(module, "_POLL_SECONDS", 0.005)
    with ThreadPoolExecutor(1) as thread:
        yield lambda story: thread.submit(asyncio.run, story(room)).result()


def test_a_reader_keeps_the_kernel_through_a_blink_and_a_vanished_page_does_not(play):
    async def story(room):
        reader, vanished = await room.visit(), await room.visit()
        assert await room.running_after(120 * MINUTE) == {reader, vanished}
        room.notify_disconnect(reader)
        room.notify_disconnect(vanished)
        assert await room.running_after(29 * MINUTE) == {reader, vanished}
        room.notify_connect(reader)
        assert await room.running_after(2 * MINUTE) == {reader}

    play(story)


def test_a_page_that_never_connects_is_not_waited_for_long(play):
    async def story(room):
        preview = await room.admit("a browser")
        room._kernels[preview] = None
        assert await room.running_after(10 * MINUTE) == {preview}  # its notebook is slow
        room.loaded(preview)
        assert await room.running_after(MINUTE) == {preview}
        assert await room.running_after(2 * MINUTE) == set()

    play(story)


def test_a_full_room_gives_away_only_a_seat_that_has_long_been_empty(play):
    async def story(room):
        reader, vanished = await room.visit(), await room.visit()
        room.notify_disconnect(vanished)
        await room.running_after(MINUTE)
        assert await room.visit() is None
        await room.running_after(2 * MINUTE)
        newcomer = await room.visit()
        assert await room.running_after(0) == {reader, newcomer}

    play(story)


def test_a_crowd_cannot_pass_the_limit_and_a_goodbye_frees_one_seat(play):
    async def story(room):
        async def admitted():
            room.now += 1
            crowd = [room.admit(uuid4().hex) for _ in range(9)]
            return list(filter(None, await asyncio.gather(*crowd)))

        first = await room.visit()
        for kernel_id in (first, first, "unknown"):
            room.leave(kernel_id)
        never_started, _ = await admitted()
        room.loaded(never_started)
        assert len(await admitted()) == 1

    play(story)


def test_a_page_that_reloads_in_a_full_room_comes_before_those_who_wait(play):
    async def story(room):
        reader, before = await room.visit(), await room.visit("reloading")
        room.leave(before)
        assert await room.running_after(0) == {reader}
        waiting, after = await asyncio.gather(room.visit(), room.visit("reloading"))
        assert waiting is None and await room.running_after(0) == {reader, after}
        room.leave(after)
        room.now += 1  # it was closed, and not reloaded
        assert await room.visit()

    play(story)


def test_a_browser_takes_back_the_seat_of_its_crashed_page_but_not_of_a_live_one(play):
    async def story(room):
        reader, first = await room.visit(), await room.visit("crashing")
        assert await room.visit("crashing") is None
        room.notify_disconnect(first)
        assert await room.visit() is None
        second = await room.visit("crashing")
        assert await room.running_after(0) == {reader, second}

    play(story)


def test_a_kernel_that_starts_after_its_page_was_given_up_is_stopped(play, monkeypatch):
    monkeypatch.setattr(module, "LOADING_SECONDS", 0)

    async def story(room):
        late = await room.admit("a browser")
        room.leave(late)
        await asyncio.sleep(0.001)
        await room.running_after(MINUTE)
        room._kernels[late] = None
        room.loaded(late)
        assert await room.running_after(0) == set()

    play(story)


def test_a_page_left_during_an_endless_cell_loses_its_kernel(play, monkeypatch):
    monkeypatch.setattr(module, "LOADING_SECONDS", 0)

    async def story(room):
        stuck = await room.admit("a browser")
        room._kernels[stuck] = None
        room.leave(stuck)
        assert stuck in room.seats
        await asyncio.sleep(0.001)  # timers fire in order
        assert await room.running_after(0) == set()

    play(story)


def test_a_crowd_loads_in_turn_and_a_stuck_page_holds_nobody_up(play, monkeypatch):
    async def story(room):
        async def load(page, ready):
            async with room.turn_to_load():
                started.append(page)
                await ready.wait()

        room.turns, started, ready = asyncio.Semaphore(2), [], asyncio.Event()
        crowd = asyncio.gather(*(load(page, ready) for page in range(5)))
        await asyncio.sleep(0.001)
        assert started == [0, 1]
        ready.set()
        await crowd
        assert started == [0, 1, 2, 3, 4]

        monkeypatch.setattr(module, "LOADING_SECONDS", 0)
        stuck = asyncio.gather(*(load("stuck", asyncio.Event()) for _ in range(2)))
        await asyncio.wait_for(load("next", ready), MINUTE)
        assert started[-3:] == ["stuck", "stuck", "next"] and not stuck.done()

    play(story)
