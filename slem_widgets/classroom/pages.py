"""What Voilà's pages gain: a goodbye that is heard, a full room, and mistakes explained."""

from collections.abc import AsyncIterator
from typing import Any

import nbformat
from tornado.web import authenticated
from voila.app import Voila
from voila.shutdown_kernel_handler import VoilaShutdownKernelHandler
from voila.tornado.handler import TornadoVoilaHandler

from slem.errors import SlemError
from slem_widgets.classroom.kernels import Kernels
from slem_widgets.present.markup import render

RETRY_SECONDS = 15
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
        self._kernel_id = kernel_id = await kernels.admit()
        if kernel_id is None:
            yield self._turn_away(kernels.limit)
            return
        try:
            if self._closed:
                return
            # Reading the token sets its cookie, without which a goodbye is refused.
            _ = self.xsrf_token
            goodbye = render("classroom.goodbye", f"{self.base_url}voila/api/shutdown/{kernel_id}")
            async for html in super().get_generator(path):
                if kernel_id not in kernels.seats:
                    break
                if goodbye and "<head>" in html:  # first, or it would wait for the stylesheets
                    html, goodbye = html.replace("<head>", f"<head>{goodbye}", 1), ""
                yield html
        finally:
            kernels.loaded(kernel_id)

    def on_connection_close(self) -> None:
        super().on_connection_close()
        self._closed = True
        if self._kernel_id:
            self.kernel_manager.leave(self._kernel_id)

    def _turn_away(self, limit: int) -> str:
        self.set_status(503)
        self.set_header("Retry-After", RETRY_SECONDS)
        self.set_header("Cache-Control", "no-store")
        return render("classroom.full", limit, RETRY_SECONDS, self.voila_configuration.theme)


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
        ours = {TornadoVoilaHandler: Page, VoilaShutdownKernelHandler: Goodbye}
        routes = super().init_handlers()
        return [(url, ours.get(handler, handler), *rest) for url, handler, *rest in routes]
