"""Recordings: what each call sends, and what it gives."""

from both_clients import done, each, with_both_clients
from mock_gateway import HANDED_BACK, IN_TURN, MockTest, answer, raw, refusal
from porthole import InvalidArgumentException, PortholeError, Recording

FIELDS = dict(id="r1", state="stopped", started_at="2026-01-02T03:04:05Z", label="Run", window=7)
FIELDS.update(duration_s=1.5, size=90, cause="api", error=None)
RECORDING = Recording(**FIELDS)
LINK = dict(id="l1", role="view", key="k", url="u", expires_at=None, label=None, single_use=False)
LINK.update(window=None)


def file(status, data, size=None):
    return raw(b"HTTP/1.1 %d X\r\nContent-Length: %d\r\n\r\n%s" % (status, size or len(data), data))


@with_both_clients
class Recordings(MockTest):
    async def test_each_call_has_its_route(self):
        steps = [*[answer(FIELDS)] * 4, answer({"recordings": [FIELDS]}), answer()]
        recordings = self.connect(*steps).recordings
        self.assertEqual(await done(recordings.start()), RECORDING)
        await done(recordings.start(7, label="Run"))
        self.assertEqual(await done(recordings.stop("r1")), RECORDING)
        self.assertEqual(await done(recordings.get("a/b")), RECORDING)
        self.assertEqual(await done(recordings.list()), [RECORDING])
        self.assertIsNone(await done(recordings.delete("r1")))
        self.assertEqual(
            [(request.method, request.path, request.body) for request in self.requests],
            [
                ("POST", "/recordings", b"{}"),
                ("POST", "/recordings", b'{"window": 7, "label": "Run"}'),
                ("POST", "/recordings/r1/stop", b"{}"),
                ("GET", "/recordings/a%2Fb", b""),
                ("GET", "/recordings", b""),
                ("DELETE", "/recordings/r1", b""),
            ],
        )

    async def test_a_file_is_read_whole_as_a_stream_or_from_an_offset(self):
        steps = [file(200, b"abcd"), file(206, b"cd"), refusal(416, "bad_range")]
        recordings = self.connect(*steps).recordings
        self.assertEqual(await done(recordings.read("r1", "video.mp4")), b"abcd")
        stream = await done(recordings.open("r1", "timeline.jsonl", offset=2))
        self.assertEqual(b"".join([part async for part in each(stream)]), b"cd")
        self.assertEqual(await done(recordings.read("r1", "video.mp4", offset=4)), b"")
        self.assertEqual(
            [(request.path, request.headers.get("Range")) for request in self.requests[:2]],
            [("/recordings/r1/video.mp4", None), ("/recordings/r1/timeline.jsonl", "bytes=2-")],
        )

    async def test_a_file_that_is_cut_short_or_starts_at_the_wrong_byte_raises(self):
        recordings = self.connect(file(200, b"ab", 4), file(200, b"abcd")).recordings
        with self.fails(PortholeError, "cut_short"):
            await done(recordings.read("r1", "video.mp4"))
        with self.fails(PortholeError, "bad_answer"):
            await done(recordings.read("r1", "video.mp4", offset=2))

    async def test_wrong_arguments_send_nothing(self):
        recordings = self.connect().recordings
        for call in [
            lambda: recordings.delete(".."),
            lambda: recordings.get(""),
            lambda: recordings.read("r1", "../token"),
            lambda: recordings.open("r1", "video.mp4", offset=-1),
        ]:
            with self.fails(InvalidArgumentException, "bad_request"):
                await done(call())

    async def test_a_call_waits_out_a_private_turn_and_a_refusal_has_the_gateways_code(self):
        recordings = self.connect(IN_TURN, HANDED_BACK, refusal(507, "recording_failed")).recordings
        with self.fails(PortholeError, "recording_failed"):
            await done(recordings.stop("r1"))

    async def test_a_link_names_its_recording_only_if_it_has_one(self):
        links = self.connect(answer({**LINK, "recording": "r1"}), answer(LINK)).links
        self.assertEqual((await done(links.create(recording="r1"))).recording, "r1")
        self.assertIsNone((await done(links.create())).recording)
        self.assertEqual(self.requests[0].json["recording"], "r1")
        self.assertNotIn("recording", self.requests[1].json)
