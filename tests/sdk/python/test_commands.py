"""`commands`, in the cases that a real gateway does not give on demand."""

import base64
import pickle

import porthole
from both_clients import done, with_both_clients
from mock_gateway import HANDED_BACK, IN_TURN, STILL_DRIVING, MockTest, answer, output, raw, refusal


@with_both_clients
class Commands(MockTest):
    async def test_takes_e2bs_arguments_in_e2bs_order(self):
        client = self.connect(answer(output(exit_code=0)))
        await done(client.commands.run("x", False, {"A": "1"}, None, "~/a", None, None, True, 0))
        self.assertEqual(
            self.requests[0].json,
            dict(command="x", env={"A": "1"}, cwd="./a", keep_stdin_open=True, timeout_s=0)
            | dict(background=True, hold_output=True),
        )

    async def test_holds_a_background_command_only_when_asked(self):
        client = self.connect(*[answer(output(exit_code=0, truncated=True))] * 2)
        for options in ({}, {"hold_output": True}):
            handle = await done(client.commands.run("x", background=True, **options))
            self.assertTrue((await done(handle.wait())).truncated)
        asked = [(each.json["hold_output"], each.json["timeout_s"]) for each in self.requests]
        self.assertEqual(asked, [(False, 60), (True, 60)])

    async def test_follows_through_a_turn_and_a_broken_connection(self):
        client = self.connect(
            answer(output(stdout="a", next=1)),
            IN_TURN,
            HANDED_BACK,
            raw(b"HTTP/1.1 200 OK\r\nContent-Length: 99\r\n\r\n{"),
            answer(output(stdout="b", stderr="c", next=3, exit_code=0)),
        )
        out, err = [], []
        result = await done(client.commands.run("x", on_stdout=out.append, on_stderr=err.append))
        self.assertEqual(result, porthole.CommandResult("c", "ab", 0, None))
        self.assertEqual((out, err), (["a", "b"], ["c"]))
        self.assertEqual([self.requests[i].query["after"] for i in (1, 3, 4)], ["1"] * 3)

    async def test_a_turn_that_outlasts_the_wait_leaves_a_handle(self):
        rest = answer(output(stdout="b", next=2, exit_code=0))
        first = answer(output(stdout="a", next=1))
        client = self.connect(first, IN_TURN, STILL_DRIVING, rest, human_timeout_s=0)
        seen = []
        with self.fails(porthole.HumanInControl, "human_in_control") as caught:
            await done(client.commands.run("x", on_stdout=seen.append))
        result = await done(caught.exception.handle.wait())
        self.assertEqual((result.stdout, seen), ("ab", ["a", "b"]))

    async def test_starts_after_a_turn_only_with_retry(self):
        client = self.connect(*[IN_TURN, HANDED_BACK] * 2, answer(output(exit_code=0)))
        with self.fails(porthole.HumanInControl, "human_in_control"):
            await done(client.commands.run("x"))
        self.assertEqual((await done(client.commands.run("x", retry=True))).exit_code, 0)

    async def test_kills_a_foreground_command_whose_callback_raises(self):
        client = self.connect(answer(output(stdout="a")), answer())
        with self.assertRaises(ZeroDivisionError):
            await done(client.commands.run("x", on_stdout=lambda text: 1 / 0))
        last = self.requests[1]
        self.assertEqual((last.method, last.path), ("DELETE", "/commands/c1"))

    async def test_a_failure_is_also_the_result(self):
        client = self.connect(answer(output(exit_code=3, stdout="a", stderr="oh")))
        with self.fails(porthole.CommandExitException, "command_exited") as caught:
            await done(client.commands.run("x"))
        error = pickle.loads(pickle.dumps(caught.exception))
        self.assertIsInstance(error, porthole.CommandResult)
        self.assertIsInstance(error, porthole.SandboxException)
        self.assertEqual((error.exit_code, error.stdout, error.error), (3, "a", "exit status 3"))
        self.assertIn("oh", str(error))

    async def test_refusals_have_e2bs_classes(self):
        for status, code, kind in [
            (400, "bad_request", porthole.InvalidArgumentException),
            (401, "unauthorized", porthole.AuthenticationException),
            (403, "commands_off", porthole.PortholeError),
            (422, "command_failed", porthole.InvalidArgumentException),
            (429, "too_many_commands", porthole.RateLimitException),
        ]:
            with self.fails(kind, code):
                await done(self.connect(refusal(status, code)).commands.run("x"))

    async def test_sends_long_input_in_parts_and_waits_for_room(self):
        listing = answer({"commands": [output(id="old", exit_code=0), output()]})
        client = self.connect(listing, answer(), refusal(429, "stdin_full"), answer())
        data = bytes(range(256)) * 3000
        await done(client.commands.send_stdin(42, data))
        taken = [base64.b64decode(self.requests[i].json["stdin_base64"]) for i in (1, 3)]
        self.assertEqual((b"".join(taken), self.requests[1].path), (data, "/commands/c1/stdin"))

    async def test_refuses_what_it_cannot_honour(self):
        client = self.connect(refusal(403, "commands_off"), answer(output(stdout="ada\n")))
        for options in ({"stdin": "text"}, {"user": "ada"}, {"user": "root"}, {"user": "root"}):
            with self.fails(porthole.InvalidArgumentException, "bad_request"):
                await done(client.commands.run("x", **options))
