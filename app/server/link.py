"""The one Panel component behind every widget: it takes slider values and sends back frames."""

import json
import logging
from typing import Any

import panel as pn
from bokeh.application.handlers.function import FunctionHandler
from bokeh.document import Document
from bokeh.server.views.ws import WSHandler
from panel.custom import JSComponent
from panel.io.application import Application
from tornado.web import HTTPError

from app.pages import WIDGETS
from app.server.workers import Lane
from widgets import wire

MOST_SOCKETS = 2000
LONGEST_MESSAGE = 4096  # bytes; a request is about 300
FAULT = "These settings couldn't be drawn. Move a slider, or press Reset."

log = logging.getLogger(__name__)


def answer(slug: str, request: wire.Request) -> bytes | str:
    try:
        return wire.answer(WIDGETS[slug], request)
    except Exception:
        log.exception("Drawing %s failed at %s", slug, request)
        return FAULT


class Link(JSComponent):
    _esm = """
    export function render({ model }) {
      dispatchEvent(new CustomEvent("driftlab:link", { detail: model }));
    }
    """

    def __init__(self, slug: str, lane: Lane) -> None:
        super().__init__()  # type: ignore[no-untyped-call]
        self._slug, self._lane = slug, lane
        self._newest: wire.Request | None = None

    def _handle_msg(self, data: Any) -> None:
        widget = WIDGETS[self._slug]
        try:
            request = wire.Request.of(widget, json.loads(data))
        except (TypeError, ValueError, RecursionError):
            return
        if not widget.slow:
            self._send_msg(answer(self._slug, request))
            return
        idle, self._newest = self._newest is None, request
        if idle:
            pn.state.execute(self._answer_from_worker)

    async def _answer_from_worker(self) -> None:
        """One request runs at a time. Of those that arrive meanwhile, only the newest follows."""
        try:
            answered = None
            while self._newest is not answered:
                answered = self._newest
                self._send_msg(await self._lane.run(answer, self._slug, answered))
        finally:
            self._newest = None


def application(slug: str, lane: Lane) -> Application:
    def open_session(document: Document) -> None:
        Link(slug, lane).server_doc(document, location=False)
        for root in document.roots:
            root.update(stylesheets=[])  # it shows nothing, and Panel's would come from a CDN

    return Application(FunctionHandler(open_session))


class Socket(WSHandler):
    """Bokeh's websocket, open only to this server's pages and only for what a widget sends."""

    open_sockets = 0
    _counted = False

    def prepare(self) -> None:
        """Tornado may skip `check_origin` for a page of the same host, so check its name here."""
        if not self.settings["site"].hosts.answers_to(self.request.host_name):
            raise HTTPError(403)

    def check_origin(self, origin: str) -> bool:
        return self.settings["site"].hosts.is_own_page(origin, self.request.host)

    def open(self, *_args: str, **_kwargs: str) -> None:
        if Socket.open_sockets >= MOST_SOCKETS:
            self.close(1013, "The server is full")
            return
        Socket.open_sockets, self._counted = Socket.open_sockets + 1, True
        self.set_nodelay(True)
        super().open()

    def on_close(self) -> None:
        Socket.open_sockets -= self._counted
        super().on_close()

    async def on_message(self, fragment: str | bytes) -> None:
        if isinstance(fragment, bytes) or self.connection is None:
            self.close(1003, "Unexpected message")
        else:
            await super().on_message(fragment)

    async def _handle(self, message: Any) -> Any:
        """The protocol would let a browser add models and set properties. Those are ignored."""
        if message.msgtype == "PULL-DOC-REQ" or _is_one_plain_event(message):
            return await super()._handle(message)
        return self.connection.ok(message) if self.connection else None

    def _internal_error(self, message: str) -> None:
        self.close(1011, "Unreadable message")

    _protocol_error = _internal_error


def _is_one_plain_event(message: Any) -> bool:
    match message.content:
        case {"events": [{"kind": "MessageSent", "msg_data": {"name": name} as event}]}:
            plain = name in ("data_event", "document_ready") and '"object"' not in json.dumps(event)
            return message.msgtype == "PATCH-DOC" and plain
    return False
