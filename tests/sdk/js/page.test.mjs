// The browser's page: what each call sends, and how it goes on after a person's turn.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { HANDED_BACK, IN_TURN, answer, connect, error } from './mock-gateway.mjs';

const TEXT = {
  ...{ url: 'https://a.test/', origin: 'https://a.test', title: 'A', text: '[1] button "Go"' },
  ...{ epoch: 3, truncated: false, settled: true },
};
const stopped = (completed, typed) => answer(error('human_in_control', { completed, typed }), 423);

test('read waits out a private turn', async (t) => {
  const { client, requests } = await connect(t, [IN_TURN, HANDED_BACK, answer(TEXT)]);
  assert.deepEqual(await client.page.read({ scope: 'page', find: 'a & b', settleMs: 0 }), TEXT);
  assert.equal(requests[2].route, 'GET /page');
  assert.deepEqual(requests[2].query, { scope: 'page', find: 'a & b', settle_ms: '0' });
});

test('each navigation gives the page', async (t) => {
  const { client, requests } = await connect(t, Array(5).fill(answer(TEXT)));
  const ways = ['back', 'forward', 'reload', 'close'];
  assert.deepEqual(await client.page.goto('https://a.test', { newTab: true }), TEXT);
  for (const go of ways) assert.deepEqual(await client.page[go]({ scope: 'page' }), TEXT);
  assert.deepEqual(
    requests.map(({ json }) => json),
    [{ url: 'https://a.test', new_tab: true }, ...ways.map((go) => ({ go, scope: 'page' }))],
  );
});

test('goto is retried, and going back is not', async (t) => {
  const steps = [IN_TURN, HANDED_BACK, answer(TEXT), IN_TURN, HANDED_BACK];
  const { client } = await connect(t, steps, { retry: true });
  assert.deepEqual(await client.page.goto('https://a.test'), TEXT);
  await assert.rejects(client.page.back(), { name: 'HumanInControl', handedBack: true });
});

test('each action names its element', async (t) => {
  const { client, requests } = await connect(t, Array(6).fill(answer()));
  await client.page.click(1, { count: 2, epoch: 3 });
  await client.page.type(2, 'a', { clear: true });
  await client.page.select(3, 'Peru');
  await client.page.upload(4, '~/a.txt');
  await client.page.move(5);
  await client.page.scroll(6, 'right', 2);
  assert.equal(requests[0].json.epoch, 3);
  assert.deepEqual(
    requests.flatMap(({ json }) => json.actions),
    [
      { type: 'click', element: 1, count: 2 },
      { type: 'type', element: 2, text: 'a', clear: true },
      { type: 'select', element: 3, option: 'Peru' },
      { type: 'upload', element: 4, paths: ['./a.txt'] },
      { type: 'move', element: 5 },
      { type: 'scroll', element: 6, amount: -2, horizontal: true },
    ],
  );
});

test('a retry keeps the field, and clears it only until something is typed', async (t) => {
  const steps = [stopped(1, 0), stopped(0, 2), stopped(0, 0)].flatMap((step) => [
    step,
    HANDED_BACK,
  ]);
  const { client, requests } = await connect(t, [...steps, answer()]);
  const typing = { type: 'type', element: 2, text: 'a😀cd', clear: true };
  await client.act([{ type: 'click', element: 1 }, typing], { retry: true });
  const rest = { type: 'type', element: 2, text: 'cd' };
  assert.deepEqual(
    [2, 4, 6].map((index) => requests[index].json.actions),
    [[typing], [rest], [rest]],
  );
});

test('typing that had left its field is not retried', async (t) => {
  const { client } = await connect(t, [stopped(0, 5), HANDED_BACK], { retry: true });
  await assert.rejects(client.page.type(2, 'ada\tsecret'), { name: 'HumanInControl', typed: 5 });
});

test("an element that is gone gives the gateway's code", async (t) => {
  const { client } = await connect(t, [answer(error('element_gone'), 409)], { retry: true });
  await assert.rejects(client.page.click(1), { name: 'PortholeError', code: 'element_gone' });
});
