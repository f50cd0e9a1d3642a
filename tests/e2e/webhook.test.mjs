// --webhook, against receivers that work, fail and hang.
import assert from 'node:assert/strict';
import { createHmac } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { test } from 'node:test';
import { startSandbox } from './lib/gateway.mjs';
import { temporaryFolder, until } from './lib/process.mjs';
import { Viewer } from './lib/rfb.mjs';
import { listenOnLoopback } from './lib/viewers.mjs';

/** `statusFor` gives the answer to a post, or nothing to leave it hanging. */
async function startReceiver(t, statusFor) {
  const posts = [];
  const server = createServer(async (request, response) => {
    const body = Buffer.concat(await request.toArray()).toString();
    posts.push({
      url: request.url,
      signature: request.headers['porthole-signature'],
      body,
      ...JSON.parse(body),
    });
    const status = statusFor(posts.at(-1), posts);
    if (status) response.writeHead(status).end();
  });
  return { posts, url: `http://127.0.0.1:${await listenOnLoopback(t, server)}/hook/?code=s3cret` };
}

function assertSigned({ signature, body }, secret) {
  const [, time, digest] = /^t=(\d+),v1=(\w+)$/.exec(signature);
  assert.equal(digest, createHmac('sha256', secret).update(`${time}.${body}`).digest('hex'));
  assert.ok(Math.abs(Date.now() / 1000 - time) < 300);
}

test('events are posted in order and signed, a failure is tried again, and the last one leaves too', async (t) => {
  const { posts, url } = await startReceiver(t, (_, { length }) => (length <= 2 ? 503 : 204));
  const { gateway } = await startSandbox(t, { flags: ['--webhook', url] });
  await gateway.api('POST', '/control/requests', { reason: 'Sign in to "bänk"\r\n' });
  const { events } = await gateway.api('GET', '/events');
  await until('the request', () => posts.length === 4);
  assert.deepEqual(
    posts.slice(2).map(({ body }) => JSON.parse(body)),
    events,
  );
  await gateway.child.stop();
  assert.deepEqual(
    posts.map(({ seq }) => seq),
    [1, 1, 1, 2, 3, 4],
  );
  assert.equal(posts.at(-1).type, 'stream_ended');
  for (const post of posts) {
    assertSigned(post, gateway.token);
    assert.equal(post.url, '/hook/?code=s3cret');
  }
});

test('retries are bounded, and a receiver that hangs holds nothing up', async (t) => {
  const secret = 'a secret of its own'.replaceAll(' ', '-');
  const file = join(temporaryFolder(t), 'secret');
  writeFileSync(file, `${secret}\n`);
  const { posts, url } = await startReceiver(t, ({ seq }) => [500, 404][seq - 1]);
  const { painter, gateway } = await startSandbox(t, {
    flags: ['--webhook', url, '--webhook-secret-file', file],
  });
  await gateway.api('POST', '/links', { role: 'view' });
  const viewer = await Viewer.connect(t, gateway.socketUrl());
  await until('the post that hangs', () => posts.at(-1)?.seq === 3, 60_000);
  await painter.open(0, [0, 0, 400, 300]);
  await painter.untilShownBy(viewer);
  assert.deepEqual(
    posts.slice(0, 7).map(({ seq }) => seq),
    [1, 1, 1, 1, 1, 2, 3],
  );
  assertSigned(posts[0], secret);
  assert.match(gateway.child.stderr, /event 1 was not delivered: the receiver answered 500/);
  assert.doesNotMatch(gateway.child.stderr, /s3cret/);
});
