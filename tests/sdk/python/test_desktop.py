"""The desktop's calls: E2B's forms, the released forms, and links."""

import base64
import json

import porthole
from both_clients import done, each, with_both_clients
from mock_gateway import HANDED_BACK, MockTest, answer, raw, refusal

LINK = dict(id="1", role="control", key="k", url="http://box/#key=k", expires_at=None)
LINK.update(label=None, single_use=False, window=None)
STREAM = dict(running=True, window=None, width=8, height=6, viewers=0, require_auth=True)
STREAM.update(view_only=False, links={"control": LINK})


@with_both_clients
class Desktop(MockTest):
    async def test_get_url_takes_e2bs_order_and_a_key_first(self):
        stream = self.connect(*[answer(STREAM)] * 3).stream
        urls = [
            await done(stream.get_url(True, False, "off", "a")),
            await done(stream.get_url("a", resize="off")),
            await done(stream.get_url(None, False, auth_key="a", resize="off")),
        ]
        self.assertEqual(urls, ["http://box/#key=a&resize=off"] * 3)

    async def test_start_warns_of_ports_and_fails_as_e2bs_does(self):
        client = self.connect(refusal(409, "stream_running"))
        with self.assertWarnsRegex(UserWarning, "--listen"), self.assertRaises(RuntimeError):
            await done(client.stream.start(port=8080))

    async def test_a_subclass_that_overrides_act_sees_every_action(self):
        seen = []

        def note(client, actions, **options):
            seen.append(actions[0]["type"])

        async def note_later(*words, **options):
            note(*words, **options)

        act = note if self.client_class is porthole.Porthole else note_later
        client = type("Guarded", (self.client_class,), {"act": act})("http://127.0.0.1:1", "t")
        await done(client.left_click(1, 2))
        await done(client.press("a"))
        self.assertEqual(seen, ["click", "key"])

    async def test_a_screenshot_can_be_a_stream(self):
        picture = raw(b"HTTP/1.1 200 OK\r\nETag: 1\r\nPorthole-Settled: true\r\n\r\nPNG")
        client = self.connect(picture)
        stream = await done(client.screenshot("stream"))
        self.assertEqual([part async for part in each(stream)], [b"PNG"])
        self.assertEqual(self.requests[0].query, {"format": "png", "pointer": "true"})

    async def test_launch_falls_back_to_a_desktop_file(self):
        missing = refusal(422, "launch_failed")
        started = answer({"pid": 7, "window": None})
        client = self.connect(missing, started, missing, refusal(422, "program_exited"))
        self.assertEqual((await done(client.launch("org.app", "a b"))).pid, 7)
        self.assertEqual(self.requests[1].json["command"], ["gtk-launch", "org.app", "a b"])
        with self.fails(porthole.PortholeError, "launch_failed"):
            await done(client.launch("nothing"))

    async def test_a_retry_types_only_what_was_left(self):
        stopped = {"error": dict(code="human_in_control", message="", completed=0, typed=2)}
        client = self.connect(answer(stopped, 423), HANDED_BACK, answer())
        await done(client.write("a😀cd", retry=True))
        self.assertEqual(self.requests[2].json["actions"], [{"type": "type", "text": "cd"}])

    async def test_other_answers_keep_their_class(self):
        for step, code in [
            (refusal(400, "bad_request"), "bad_request"),
            (raw(b"HTTP/1.1 302 X\r\nLocation: /elsewhere\r\n\r\n"), "bad_answer"),
            (raw(b"RFB 003.008\n"), "unreachable"),
        ]:
            with self.fails(porthole.PortholeError, code):
                await done(self.connect(step).get_screen_size())

    async def test_events_go_on_from_the_last(self):
        batches = [answer(dict(events=[{"seq": n}], last_seq=n, missed=0)) for n in (1, 2)]
        client = self.connect(*batches, answer(dict(events=[], last_seq=9, missed=3)))
        seen = []
        with self.fails(porthole.PortholeError, "events_missed"):
            async for event in each(client.events(follow=True)):
                seen.append(event["seq"])
        self.assertEqual((seen, self.requests[2].query["after"]), ([1, 2], "2"))

    async def test_links_name_files_only_when_they_allow_them(self):
        client = self.connect(answer(LINK), answer({**LINK, "files": True}))
        links = [await done(client.links.create("control", files=x)) for x in (False, True)]
        self.assertEqual([link.files for link in links], [False, True])
        self.assertEqual([request.json.get("files") for request in self.requests], [None, True])

        key = porthole.sign_link("s" * 32, "box", role="control", files=True).key
        self.assertIs(json.loads(base64.urlsafe_b64decode(key.split(".")[1] + "=="))["files"], True)
        self.assertRaises(ValueError, porthole.sign_link, "s" * 32, "box", files=True)
