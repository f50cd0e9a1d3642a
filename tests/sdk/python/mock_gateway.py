"""A server that gives scripted answers in order, and records what it was asked."""

import contextlib
import json
import socket
import threading
from urllib.parse import parse_qsl, urlsplit

from both_clients import ClientTest


class Request:
    def __init__(self, connection):
        self.connection = connection
        self.reader = connection.makefile("rb")
        self.method, target, _ = self.reader.readline().decode().split()
        self.path = urlsplit(target).path.removeprefix("/api/v1")
        self.query = dict(parse_qsl(urlsplit(target).query))
        lines = iter(lambda: self.reader.readline().decode().strip(), "")
        self.headers = dict(line.split(": ", 1) for line in lines)
        self.body = b""
        self.has_hung_up = False

    @property
    def json(self):
        return json.loads(self.body)

    def read_body(self):
        if "Expect" in self.headers:
            self.connection.sendall(b"HTTP/1.1 100 Continue\r\n\r\n")
        if "Transfer-Encoding" not in self.headers:
            self.body = self.reader.read(int(self.headers.get("Content-Length", 0)))
            return
        while size := int(self.reader.readline(), 16):
            self.body += self.reader.read(size + 2)[:-2]
        self.reader.readline()

    def answer(self, status, value=None):
        body = b"" if status == 204 else json.dumps(value).encode()
        head = b"HTTP/1.1 %d X\r\nContent-Length: %d\r\n\r\n" % (status, len(body))
        self.connection.sendall(head + body)


def answer(value=None, status=200):
    def step(request):
        request.read_body()
        request.answer(204 if value is None else status, value)

    return step


def error(code):
    return {"error": {"code": code, "message": f"it is {code}"}}


def refusal(status, code):
    return answer(error(code), status)


def raw(data):
    """Sends those bytes, and hangs up."""
    return lambda request: request.connection.sendall(data)


def silence(first=b""):
    """Sends `first` and no more, and notes when the client hangs up."""

    def step(request):
        request.connection.sendall(first)
        request.body = request.reader.read()
        request.has_hung_up = True

    return step


def output(**fields):
    """An answer about a command, which runs unless it has an `exit_code`."""
    running = "exit_code" not in fields
    return {
        **dict(id="c1", pid=42, command="x", cwd="/home", running=running, exit_code=None),
        **dict(signal=None, timed_out=False, stdout="", stderr="", truncated=False, next=0),
        **fields,
    }


def entry(path, **fields):
    return {
        **dict(name=path.split("/")[-1], path=path, path_hex=None, type="file", size=0, mode=0o640),
        **dict(modified="2026-01-02T03:04:05.5Z", owner="ada", group="staff", symlink_target=None),
        **fields,
    }


IN_TURN = refusal(423, "human_in_control")
HANDED_BACK = answer({"holder": "agent", "private": False})
STILL_DRIVING = answer({"holder": "human", "private": True})


class MockTest(ClientTest):
    def connect(self, *steps, **options):
        """Gives a client of a server that takes one step for each request."""
        listener = socket.create_server(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{listener.getsockname()[1]}"
        self.requests = []
        server = threading.Thread(target=self._serve, args=(listener, steps), daemon=True)
        server.start()
        self.addCleanup(lambda seen=self.requests: self.assertEqual(len(seen), len(steps)))
        return self.client_class(url, "t", **options)

    def _serve(self, listener, steps):
        requests = self.requests
        with listener:
            for step in steps:
                with listener.accept()[0] as connection:
                    request = Request(connection)
                    requests.append(request)
                    with request.reader, contextlib.suppress(OSError, ValueError):
                        step(request)
