"""Replies to a drag do not wait on TCP: our server sends at once, and the page prods any other."""

import asyncio
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from types import SimpleNamespace
from unittest.mock import AsyncMock

import pytest
from voila.tornado.kernel_websocket_handler import VoilaKernelWebsocketHandler

import slem_widgets.runtime
from slem_widgets.classroom.pages import Socket
from slem_widgets.runtime.link import Link
from slem_widgets.view import close_tree

SCRIPT = Path(slem_widgets.runtime.__file__).with_name("acknowledge.js")
# A clock that the test turns, and a kernel that notes the page's words.
STAGE = """
let [now, tick, watch, inHand, words] = [0, null, null, true, 0];
const performance = { now: () => now };
const [setInterval, clearInterval] = [(call) => (tick = call), () => (tick = null)];
const message = (content, header) => ({ content, header, parent_header: header });
const pass = (direction, content, msg_id) =>
  watch(null, { direction, msg: message(content, { msg_id }) });
const move = () => pass("send", { data: { method: "update" } }, "move");
const hear = (state, id = "move") => pass("recv", { execution_state: state }, id);
const wait = (ms) => ((now += ms), tick?.());
const word = () => (words++, pass("send", { data: { method: "custom" } }, "word"));
acknowledgeReplies({ anyMessage: { connect: (call) => (watch = call) } }, () => inHand, word);
hear("idle", "earlier");
"""
STEADY = "move(); wait(2); hear('busy'); wait(8);"


@pytest.mark.parametrize(
    ("steps", "words"),
    [
        (STEADY, 1),
        (f"{STEADY} wait(8); wait(8)", 1),
        (f"{STEADY} hear(); hear(); wait(8)", 2),
        (f"{STEADY} hear('idle', 'word'); wait(8)", 2),
        (f"{STEADY} hear('idle'); hear('busy', 'word'); wait(8)", 1),
        (f"{STEADY} inHand = false; hear(); wait(8)", 1),
        (f"wait(200); {STEADY}", 0),
        ("move(); wait(30); hear('busy'); wait(8)", 0),
    ],
    ids=[
        "busy is acknowledged",
        "silence is not",
        "one word for several messages",
        "another message's idle is no end",
        "the move's idle is",
        "so is letting go",
        "no need after a pause",
        "no use on a slow line",
    ],
)
def test_the_page_acknowledges_only_while_that_frees_a_reply(browser, steps, words):
    page = browser.new_page()
    script = f"() => {{ {SCRIPT.read_text('utf-8')}\n{STAGE}\n{steps}; return words; }}"
    assert page.evaluate(script) == words
    page.close()


def test_python_does_not_answer_an_acknowledgement(monkeypatch):
    link, answers = Link(), []
    monkeypatch.setattr(link, "send", answers.append)
    for request in ("heard", "there?"):
        link._handle_custom_msg(request, [])
    assert answers == [{}] and link.acknowledges
    close_tree(link)


def test_our_own_server_turns_nagles_algorithm_off(monkeypatch):
    asked = []
    monkeypatch.setattr(VoilaKernelWebsocketHandler, "open", AsyncMock())
    socket = Socket.__new__(Socket)
    socket.ws_connection = SimpleNamespace(set_nodelay=asked.append)
    with ThreadPoolExecutor(1) as pool:  # Playwright has a loop running on this thread
        pool.submit(asyncio.run, socket.open("kernel")).result()
    assert asked == [True]
