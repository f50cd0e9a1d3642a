"""`files`, in the cases that a real gateway does not give on demand."""

import io
import itertools
from datetime import datetime, timezone

import porthole
from both_clients import done, each, until, with_both_clients
from mock_gateway import HANDED_BACK, IN_TURN, MockTest, answer, entry, error, raw, silence

HALF = b"HTTP/1.1 200 OK\r\nContent-Length: 8\r\n\r\nhalf"


def refusal_at_once(status, code):
    return lambda request: request.answer(status, error(code))


@with_both_clients
class Files(MockTest):
    async def test_a_download_that_is_cut_short_raises(self):
        chunked = b"HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n4\r\nhalf\r\n"
        client = self.connect(raw(HALF), raw(chunked))
        with self.fails(porthole.PortholeError, "cut_short"):
            await done(client.files.read("a"))
        parts = []
        with self.fails(porthole.PortholeError, "cut_short"):
            async for part in each(await done(client.files.read("a", "stream"))):
                parts.append(part)
        self.assertEqual(parts, [b"half"])

    async def test_reads_the_chunks_of_a_proxy(self):
        head = b"HTTP/1.1 200 OK\r\ntransfer-encoding: chunked\r\n\r\n"
        client = self.connect(raw(head + b"1;x\r\n\xc3\r\n2\r\n\xa9\xff\r\n0\r\n\r\n"))
        self.assertEqual(await done(client.files.read("a")), "é\ufffd")

    async def test_silence_is_a_timeout(self):
        client = self.connect(silence(), silence(HALF))
        with self.fails(porthole.TimeoutException, "request_timeout"):
            await done(client.files.exists("a", request_timeout=1))
        with self.fails(porthole.TimeoutException, "request_timeout"):
            await done(client.files.read("a", stream_idle_timeout=0.01))
        await until(lambda: all(request.has_hung_up for request in self.requests))

    async def test_a_refusal_before_the_body_leaves_the_source_unread(self):
        source = io.BytesIO(b"data")
        client = self.connect(refusal_at_once(507, "disk_full"))
        with self.fails(porthole.NotEnoughSpaceException, "disk_full"):
            await done(client.files.write("a", source))
        self.assertEqual(source.tell(), 0)

    async def test_a_refusal_during_the_body_is_reported(self):
        def refuse_midway(request):
            request.connection.sendall(b"HTTP/1.1 100 Continue\r\n\r\n")
            request.reader.read(100_000)
            request.answer(507, error("disk_full"))

        with self.fails(porthole.NotEnoughSpaceException, "disk_full"):
            await done(self.connect(refuse_midway).files.write("a", itertools.repeat(bytes(65536))))

    async def test_retries_a_stream_only_if_it_is_untouched(self):
        steps = [refusal_at_once(423, "human_in_control"), HANDED_BACK, answer(entry("/r/a"), 201)]
        client = self.connect(*steps, IN_TURN, HANDED_BACK, retry=True)
        await done(client.files.write("a", io.StringIO("é")))
        self.assertEqual(self.requests[2].body, "é".encode())
        with self.fails(porthole.HumanInControl, "human_in_control"):
            await done(client.files.write("a", io.StringIO("é")))

    async def test_a_source_that_fails_leaves_the_body_unfinished(self):
        def source():
            yield b"ab"
            raise PermissionError

        client = self.connect(silence(b"HTTP/1.1 100 Continue\r\n\r\n"))
        with self.assertRaises(PermissionError):
            await done(client.files.write("a", source()))
        await until(lambda: self.requests[0].has_hung_up)
        self.assertEqual(self.requests[0].body, b"2\r\nab\r\n")

    async def test_reads_an_entry(self):
        odd = entry("/r/\ufffd", path_hex="2f722fff", type="other", symlink_target="a/../gone")
        client = self.connect(answer(odd))
        time = datetime(2026, 1, 2, 3, 4, 5, 500_000, timezone.utc)
        self.assertEqual(
            await done(client.files.get_info(b"\xff")),
            porthole.EntryInfo(
                *("\udcff", porthole.FileType.SYMLINK, "/r/\udcff", 0, 0o640, "Lrw-r-----"),
                *("ada", "staff", time, "/r/gone"),
            ),
        )
        self.assertEqual(self.requests[0].query, {"path_hex": "ff"})

    async def test_a_partial_listing_raises(self):
        client = self.connect(answer({"path": "/r", "entries": [], "truncated": True}))
        with self.fails(porthole.PortholeError, "too_many_entries"):
            await done(client.files.list("."))

    async def test_refuses_what_it_cannot_honour(self):
        files = self.connect().files
        for call in (
            lambda: files.write("a", "", metadata={"k": "v"}),
            lambda: files.write("a", None),
            lambda: files.read("a", "blob"),
            lambda: files.list("a", 0),
            lambda: files.exists("\ud800"),
        ):
            with self.fails(porthole.InvalidArgumentException, "bad_request"):
                await done(call())
