"""Where the two clients differ: cancelling, handles and watches."""

import asyncio
import inspect
import io
import threading

import porthole
from both_clients import until
from mock_gateway import MockTest, answer, entry, output, refusal, silence


def listing(*entries):
    return answer({"path": "/r", "entries": entries, "truncated": False})


class AsyncClient(MockTest):
    async def cancel_at(self, count, work):
        """Cancels the work once the server has that many requests, and expects it to hang up."""
        task = asyncio.create_task(work)
        await until(lambda: len(self.requests) == count)
        task.cancel()
        with self.assertRaises(asyncio.CancelledError):
            await task
        await until(lambda: self.requests[count - 1].has_hung_up)

    async def test_cancelling_a_foreground_command_kills_it(self):
        client = self.connect(answer(output()), silence(), answer())
        await self.cancel_at(2, client.commands.run("x"))
        self.assertEqual(self.requests[2].method, "DELETE")

    async def test_cancelling_ask_human_withdraws_the_request(self):
        pending = answer({"id": "r", "state": "pending"})
        await self.cancel_at(2, self.connect(pending, silence(), pending, answer()).ask_human("Hi"))
        self.assertEqual(self.requests[3].method, "DELETE")

    async def test_an_upload_can_be_cancelled_and_reads_off_the_loop(self):
        threads = []

        class Source(io.RawIOBase):
            def read(self, size):
                threads.append(threading.current_thread())
                return b"x"

        client = self.connect(silence(b"HTTP/1.1 100 Continue\r\n\r\n"))
        task = asyncio.create_task(client.files.write("a", Source()))
        await until(lambda: len(threads) > 1)
        task.cancel()
        await until(lambda: task.cancelled() and self.requests[0].has_hung_up)
        self.assertNotIn(threading.current_thread(), threads)

    async def test_a_handle_follows_by_itself_and_goes_on_after_a_disconnect(self):
        first, rest = output(stdout="a", next=1), output(stdout="b", next=2, exit_code=0)
        client = self.connect(answer(first), silence(), answer(rest))
        seen = asyncio.Queue()
        handle = await client.commands.run("x", background=True, on_stdout=seen.put)
        self.assertEqual((await seen.get(), handle.stdout, handle.exit_code), ("a", "a", None))
        waiting = asyncio.create_task(handle.wait())
        await until(lambda: len(self.requests) == 2)
        await handle.disconnect()
        with self.fails(porthole.PortholeError, "disconnected"):
            await waiting
        self.assertEqual(((await handle.wait()).stdout, await seen.get()), ("ab", "b"))

    async def test_a_watch_ends_once_with_its_reason(self):
        gone = refusal(404, "file_not_found")
        client = self.connect(listing(), listing(), gone, listing())
        ends = []
        await (await client.files.watch_dir(".", print, ends.append)).stop()
        for count, timeout in ((2, 60), (3, 1e-9)):
            handle = await client.files.watch_dir(".", print, ends.append, timeout=timeout)
            await until(lambda: len(ends) == count)
            await handle.stop()
        kinds = [type(None), porthole.FileNotFoundException, porthole.TimeoutException]
        self.assertEqual([type(end) for end in ends], kinds)


class BlockingClient(MockTest):
    client_class = porthole.Porthole

    def test_has_every_method_of_the_async_client(self):
        def methods(part):
            members = inspect.getmembers(part, inspect.ismethod)
            return {n: inspect.signature(m).parameters for n, m in members if n[0] != "_"}

        clients = [kind(token="t") for kind in (porthole.Porthole, porthole.AsyncPorthole)]
        differing = []
        for part in ("", "stream", "links", "commands", "files"):
            ours, theirs = (methods(getattr(client, part, client)) for client in clients)
            differing += [name for name in {**ours, **theirs} if ours.get(name) != theirs.get(name)]
        self.assertEqual(differing, ["connect", "watch_dir"])  # as they do in E2B

    def test_a_handle_can_be_iterated_over_and_then_waited_for(self):
        rest = output(stderr="b", next=2, exit_code=0)
        client = self.connect(answer(output(stdout="a", next=1)), answer(rest))
        handle = client.commands.run("x", True)
        self.assertEqual(next(iter(handle)), ("a", None, None))
        seen = []
        result = handle.wait(on_stdout=seen.append, on_stderr=seen.append)
        self.assertEqual((result.stdout, result.stderr, seen), ("a", "b", ["b"]))

    def test_iterating_raises_at_the_timeout(self):
        killed = answer(output(stdout="a", exit_code=None, signal=9, timed_out=True))
        with self.fails(porthole.TimeoutException, "command_timeout") as caught:
            list(self.connect(killed).commands.run("x", background=True))
        self.assertEqual(caught.exception.details["stdout"], "a")

    def test_refuses_a_callback_that_needs_an_event_loop(self):
        client = self.connect(answer(output(stdout="a")), answer())
        with self.assertRaisesRegex(TypeError, "AsyncPorthole"):
            client.commands.run("x", on_stdout=lambda text: asyncio.sleep(0))

    def test_a_watch_compares_listings(self):
        before = listing(entry("/r/gone"), entry("/r/d/grown"), entry("/r/mode"), entry("/r/same"))
        after = [entry("/r/d/grown", size=1), entry("/r/mode", mode=0), entry("/r/same")]
        client = self.connect(before, listing(*after, entry("/r/new", size=1)))
        watch = client.files.watch_dir(".", recursive=True, include_entry=True)
        self.assertEqual(
            [(e.name, e.type.value, bool(e.entry)) for e in watch.get_new_events()],
            [("gone", "remove", False), ("d/grown", "write", True), ("mode", "chmod", True)]
            + [("new", "create", True), ("new", "write", True)],
        )
        watch.stop()
        with self.fails(porthole.PortholeError, "watch_stopped"):
            watch.get_new_events()
