"""A visitor that speaks a widget page's protocol over a raw websocket, as a browser would."""

import html
import itertools
import json
import re
import struct

from tornado.httpclient import AsyncHTTPClient, HTTPRequest
from tornado.websocket import websocket_connect


class Visitor:
    def __init__(self, url):
        self.url, self._ids = url, itertools.count()

    async def connect(self, origin=None, **headers):
        page = html.unescape(
            (await AsyncHTTPClient().fetch(self.url, request_timeout=120)).body.decode()
        )
        token = re.search(r'"token": ?"([^"]+)"', page)[1]
        headers["Origin"] = origin or "/".join(self.url.split("/")[:3])
        request = HTTPRequest(f"ws{self.url[4:]}/ws", headers=headers, request_timeout=120)
        self.socket = await websocket_connect(request, subprotocols=["bokeh", token])
        self.socket.protocol.set_nodelay(True)
        await self.receive()
        return self

    async def join(self, origin=None, **headers):
        await self.connect(origin, **headers)
        self.send("PULL-DOC-REQ", {})
        self.document = (await self.receive())[1]["doc"]
        self.event("document_ready", [])
        return self

    def send(self, kind, content):
        for part in ({"msgid": str(next(self._ids)), "msgtype": kind}, {}, content):
            self.socket.write_message(json.dumps(part))

    def patch(self, *events):
        self.send("PATCH-DOC", {"events": events})

    def event(self, name, entries):
        data = {"type": "event", "name": name, "values": {"type": "map", "entries": entries}}
        self.patch({"kind": "MessageSent", "msg_type": "bokeh_event", "msg_data": data})

    async def receive(self):
        """One message's type, content and buffers."""

        async def part():
            if (frame := await self.socket.read_message()) is None:
                raise ConnectionError("the server closed the socket")
            return frame

        header, _, content = json.loads(await part()), await part(), await part()
        buffers = [(await part(), await part())[1] for _ in range(header.get("num_buffers", 0))]
        return header["msgtype"], json.loads(content), buffers

    def request(self, values):
        model = {"id": self.document["roots"][0]["id"]}
        self.event("data_event", [["model", model], ["data", json.dumps(values)]])

    async def frame(self):
        """The header of the next frame."""
        while True:
            kind, _, buffers = await self.receive()
            if kind == "PATCH-DOC":
                (length,) = struct.unpack_from("<I", buffers[0])
                return json.loads(buffers[0][4 : 4 + length])

    async def move(self, values):
        self.request(values)
        return await self.frame()

    def leave(self):
        self.socket.close()
