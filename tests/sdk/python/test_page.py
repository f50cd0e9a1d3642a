"""The browser's page: what each call sends, and how it goes on after a person's turn."""

from pathlib import PurePosixPath

from both_clients import done, with_both_clients
from mock_gateway import HANDED_BACK, IN_TURN, MockTest, answer, error, refusal
from porthole import HumanInControl, PageText, PortholeError

FIELDS = dict(url="https://a.test/", origin="https://a.test", title="A", text='[1] button "Go"')
FIELDS.update(epoch=3, truncated=False, settled=True)
TEXT = PageText(**FIELDS)


def stopped(completed, typed):
    details = {**error("human_in_control")["error"], "completed": completed, "typed": typed}
    return answer({"error": details}, 423), HANDED_BACK


@with_both_clients
class Page(MockTest):
    async def test_read_waits_out_a_private_turn(self):
        page = self.connect(IN_TURN, HANDED_BACK, answer(FIELDS)).page
        self.assertEqual(await done(page.read(scope="page", find="a & b", settle_ms=0)), TEXT)
        request = self.requests[2]
        self.assertEqual((request.method, request.path), ("GET", "/page"))
        self.assertEqual(request.query, {"scope": "page", "find": "a & b", "settle_ms": "0"})

    async def test_each_navigation_gives_the_page(self):
        page = self.connect(*[answer(FIELDS)] * 5).page
        ways = ["back", "forward", "reload", "close"]
        self.assertEqual(await done(page.goto("https://a.test", new_tab=True)), TEXT)
        for go in ways:
            self.assertEqual(await done(getattr(page, go)(scope="page")), TEXT)
        sent = [request.json for request in self.requests]
        self.assertEqual(sent[0], {"url": "https://a.test", "new_tab": True})
        self.assertEqual(sent[1:], [{"go": go, "scope": "page"} for go in ways])

    async def test_goto_is_retried_and_going_back_is_not(self):
        steps = [IN_TURN, HANDED_BACK, answer(FIELDS), IN_TURN, HANDED_BACK]
        page = self.connect(*steps, retry=True).page
        self.assertEqual(await done(page.goto("https://a.test")), TEXT)
        with self.fails(HumanInControl, "human_in_control"):
            await done(page.back())

    async def test_each_action_names_its_element(self):
        page = self.connect(*[answer()] * 7).page
        await done(page.click(1, count=2, epoch=3))
        await done(page.type(2, "a", clear=True))
        await done(page.select(3, "Peru"))
        await done(page.upload(4, "~/a.txt"))
        await done(page.upload(4, [PurePosixPath("b"), "c"]))
        await done(page.move(5))
        await done(page.scroll(6, "right", 2))
        self.assertEqual(self.requests[0].json["epoch"], 3)
        self.assertEqual(
            [action for request in self.requests for action in request.json["actions"]],
            [
                dict(type="click", element=1, count=2),
                dict(type="type", element=2, text="a", clear=True),
                dict(type="select", element=3, option="Peru"),
                dict(type="upload", element=4, paths=["./a.txt"]),
                dict(type="upload", element=4, paths=["b", "c"]),
                dict(type="move", element=5),
                dict(type="scroll", element=6, amount=-2, horizontal=True),
            ],
        )

    async def test_a_retry_keeps_the_field_and_clears_it_only_until_something_is_typed(self):
        client = self.connect(*stopped(1, 0), *stopped(0, 2), *stopped(0, 0), answer())
        typing = dict(type="type", element=2, text="a😀cd", clear=True)
        await done(client.act([dict(type="click", element=1), typing], retry=True))
        rest = dict(type="type", element=2, text="cd")
        sent = [request.json["actions"] for request in self.requests[2::2]]
        self.assertEqual(sent, [[typing], [rest], [rest]])

    async def test_typing_that_had_left_its_field_is_not_retried(self):
        page = self.connect(*stopped(0, 5), retry=True).page
        with self.fails(HumanInControl, "human_in_control") as caught:
            await done(page.type(2, "ada\tsecret"))
        self.assertEqual(caught.exception.typed, 5)

    async def test_an_element_that_is_gone_gives_the_gateways_code(self):
        page = self.connect(refusal(409, "element_gone"), retry=True).page
        with self.fails(PortholeError, "element_gone"):
            await done(page.click(1))
