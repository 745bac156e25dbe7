"""What Voilà's pages gain: a goodbye that is heard, a full room, and mistakes explained."""

from collections.abc import AsyncIterator, Iterator
from typing import Any
from uuid import uuid4

import nbformat
from tornado.web import authenticated
from voila.app import Voila
from voila.shutdown_kernel_handler import VoilaShutdownKernelHandler
from voila.tornado.handler import TornadoVoilaHandler
from voila.tornado.kernel_websocket_handler import VoilaKernelWebsocketHandler

from slem.errors import SlemError
from slem_widgets.classroom.kernels import RELOAD_SECONDS, Kernels
from slem_widgets.present.markup import render

RETRY_SECONDS = 15
BROWSER_COOKIE = "slem-browser"  # a random number, by which a page that reloads keeps its seat
GOING_AWAY = 1001  # a WebSocket's code for a page that is closed or left
OUR_ERRORS = [SlemError.__name__, *(error.__name__ for error in SlemError.__subclasses__())]
# Any other error's message could quote what visitors should not read, such as a password.
TYPING_ERRORS = """
    AttributeError ImportError IndentationError KeyError ModuleNotFoundError NameError SyntaxError
    TypeError
""".split()


class Page(TornadoVoilaHandler):
    _kernel_id: str | None = None
    _closed = False

    async def get_generator(self, path: str | None = None) -> AsyncIterator[str]:
        if path:  # a picture beside the notebook
            self.redirect_to_file(path)
            return
        kernels = self.kernel_manager
        browser = self.get_cookie(BROWSER_COOKIE) or uuid4().hex
        self.set_cookie(BROWSER_COOKIE, browser, httponly=True, samesite="Lax")
        self.set_header("Cache-Control", "no-store")
        self._kernel_id = kernel_id = await kernels.admit(browser)
        if kernel_id is None:
            yield self._turn_away(kernels.limit, kernels.has_seated(browser))
            return
        try:
            # Reading the token sets its cookie, without which a goodbye is refused.
            _ = self.xsrf_token
            if kernels.turns.locked():
                yield render("classroom.in_line")
            async with kernels.turn_to_load():
                if self._closed:
                    kernels.leave(kernel_id)
                    return
                async for html in self._notebook(kernel_id):
                    yield html
        finally:
            kernels.loaded(kernel_id)

    def on_connection_close(self) -> None:
        super().on_connection_close()
        self._closed = True
        if self._kernel_id:
            self.kernel_manager.leave(self._kernel_id)

    async def _notebook(self, kernel_id: str) -> AsyncIterator[str]:
        goodbye = render("classroom.goodbye", f"{self.base_url}voila/api/shutdown/{kernel_id}")
        async for html in super().get_generator():
            if not self.kernel_manager.is_loading(kernel_id):
                break
            if goodbye and "<head>" in html:  # first, or it would wait for the stylesheets
                html, goodbye = html.replace("<head>", f"<head>{goodbye}", 1), ""
            yield html

    def _turn_away(self, limit: int, seated: bool) -> str:
        # A tablet that reloads says goodbye only once it has this answer, and then asks again.
        seconds = RELOAD_SECONDS if seated else RETRY_SECONDS
        self.set_status(503)
        self.set_header("Retry-After", seconds)
        return render("classroom.full", limit, seconds, seated, self.voila_configuration.theme)


class Socket(VoilaKernelWebsocketHandler):
    async def open(self, kernel_id: str) -> None:
        # Or each reply to a slider waits 40 ms for the browser to acknowledge the kernel's "busy".
        self.set_nodelay(True)
        await super().open(kernel_id)

    def on_close(self) -> None:
        """A browser that quits, or keeps no cookies, says goodbye in no other way."""
        super().on_close()
        if self.close_code == GOING_AWAY:
            self.kernel_manager.leave(self.kernel_id)


class Goodbye(VoilaShutdownKernelHandler):
    @authenticated
    async def post(self, kernel_id: str) -> None:
        self.kernel_manager.leave(kernel_id)
        self.set_status(204)


def explain_failure(cell: Any, cell_index: int, execute_reply: dict[str, Any]) -> None:
    """Put the cause in place of the traceback, which would show the notebook's code."""
    kind, message = (execute_reply["content"].get(key, "") for key in ("ename", "evalue"))
    if kind in OUR_ERRORS:
        cause = message
    else:
        cause = f"{kind}: {message}" if kind in TYPING_ERRORS else kind
    notice = {"text/html": render("classroom.failure", cell_index + 1, cause)}
    cell.outputs = [output for output in cell.outputs if output.output_type != "error"]
    cell.outputs.append(nbformat.v4.new_output("display_data", notice))


class ClassroomServer(Voila):
    def init_settings(self) -> dict[str, Any]:
        self.voila_configuration.multi_kernel_manager_class = Kernels
        self.config.VoilaExecutor.on_cell_error = explain_failure
        # Voilà's own advice names options that our command does not have.
        self.config.VoilaExecutor.cell_error_instruction = "The server's terminal has the details."
        return super().init_settings()

    def init_handlers(self) -> list[tuple[Any, ...]]:
        ours = {
            TornadoVoilaHandler: Page,
            VoilaKernelWebsocketHandler: Socket,
            VoilaShutdownKernelHandler: Goodbye,
        }
        routes = super().init_handlers()
        return [(url, ours.get(handler, handler), *rest) for url, handler, *rest in routes]

    def random_ports(self, port: int, n: int) -> Iterator[int]:
        ports = super().random_ports(port, n)
        yield next(ports)
        self.log.warning(
            f"Port {port} is taken. Browsers keep work by address, so what students did at that "
            "port will not show at another. If an earlier classroom has it, stop both and restart."
        )
        yield from ports
