// A request with `keep_curtain`: a turn that ends unfinished shows nothing until the app says so.
import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { openPage } from './lib/channel.mjs';
import { INSTALLERS } from './lib/clients.mjs';
import { MARKER, findColour } from './lib/desks.mjs';
import { startInputSandbox } from './lib/gateway.mjs';
import { temporaryFolder, until } from './lib/process.mjs';
import { Viewer } from './lib/rfb.mjs';
import { LOCKED, PADLOCK, beginPrivateTurn, showSecret, untilColour } from './lib/turns.mjs';

const KEEP = { keep_curtain: true };
const AGENTS_TOKEN = 'the-agents-token-0123456789';
const AS_AGENT = { Authorization: `Bearer ${AGENTS_TOKEN}` };
const KEPT = {
  holder: 'human',
  turn: 'held',
  viewer: null,
  private: true,
  request: null,
  curtain_kept: true,
};

test('keep_curtain', async (t) => {
  const tokenFile = join(temporaryFolder(t), 'token');
  writeFileSync(tokenFile, AGENTS_TOKEN);
  const { painter, gateway } = await startInputSandbox(t, {
    flags: ['--agent-token-file', tokenFile],
  });
  async function joinAsPerson(t) {
    const link = await gateway.api('POST', '/links', { role: 'control' });
    return { link, ...(await openPage(t, gateway, { key: link.key })) };
  }

  const endings = {
    link_revoked: ({ link }) => gateway.api('DELETE', `/links/${link.id}`),
    declined: (page) => page.say('decline'),
    cancelled: (_, { id }) => gateway.api('DELETE', `/control/requests/${id}`),
    stream_ended: () => gateway.api('DELETE', '/stream').then(() => gateway.api('POST', '/stream')),
  };
  for (const [cause, end] of Object.entries(endings)) {
    await t.test(`keeps it after ${cause}, from everyone, until the app releases`, async (t) => {
      const page = await joinAsPerson(t);
      const request = await beginPrivateTurn(gateway, page.viewer, KEEP);
      await showSecret(painter);
      await end(page, request);
      await gateway.untilEvent({ type: 'curtain_kept', cause, request: request.id });
      assert.deepEqual(await gateway.api('GET', '/control'), KEPT);
      assert.equal((await gateway.api('GET', `/control/requests/${request.id}`)).cause, cause);

      const next = await joinAsPerson(t);
      next.say('take_over', { private: false });
      next.say('decline');
      next.viewer.type('x');
      await untilColour(next.viewer, PADLOCK);
      await next.viewer.sync();
      await gateway.expectError(LOCKED, 'GET', '/screenshot');
      await gateway.expectError(LOCKED, 'POST', '/input', { actions: [] });
      await gateway.expectError([409, 'curtain_kept'], 'POST', '/control/requests', {
        reason: 'Again',
      });
      await gateway.expectError(
        [403, 'forbidden'],
        'POST',
        '/control/release',
        undefined,
        AS_AGENT,
      );
      await gateway.call('DELETE', `/control/requests/${request.id}`, undefined, AS_AGENT);
      assert.deepEqual(await gateway.api('GET', '/control'), KEPT);
      assert.equal(findColour(next.viewer.picture(), MARKER), undefined);

      await gateway.api('POST', '/control/release');
      await untilColour(next.viewer, MARKER);
      await painter.ask('close', 1);
      assert.equal(painter.typed(), '');
    });
  }

  await t.test('keeps it when the link expires, and no window can be looked for', async (t) => {
    await gateway.api('POST', '/control/requests', { reason: 'Sign in', ...KEEP });
    const { key } = await gateway.api('POST', '/links', { role: 'control', ttl_s: 3 });
    (await Viewer.connect(t, gateway.socketUrl(key))).click(5, 5);
    await gateway.untilEvent({ type: 'curtain_kept', cause: 'link_expired' });
    await gateway.api('DELETE', '/stream');
    await gateway.expectError(LOCKED, 'POST', '/stream', { window: 'active' });
    await gateway.api('POST', '/control/release');
    await gateway.api('POST', '/stream');
  });

  await t.test('lifts it after Done, and when nobody came', async (t) => {
    const page = await joinAsPerson(t);
    await beginPrivateTurn(gateway, page.viewer, KEEP);
    page.say('done');
    await gateway.untilControl({ holder: 'agent' });
    await gateway.api('POST', '/control/requests', { reason: 'Sign in', timeout_s: 0.05, ...KEEP });
    await gateway.untilControl({ holder: 'agent', request: null });
    await gateway.screenshot();
  });

  await t.test('needs a private turn', () =>
    gateway.expectError([400, 'bad_request', /private/], 'POST', '/control/requests', {
      reason: 'Look',
      private: false,
      ...KEEP,
    }),
  );

  const askers = {
    'the command': () => gateway.command(['control', 'request', 'Sign in', '--keep-curtain']),
  };
  for (const [language, install] of Object.entries(INSTALLERS)) {
    askers[`the ${language} client`] = async (t) =>
      (await install(t)).connect(t, { url: gateway.url, token: gateway.token })(
        'askHuman',
        ['Sign in'],
        { keepCurtain: true },
      );
  }
  for (const [name, ask] of Object.entries(askers)) {
    await t.test(`${name} can ask for it`, async (t) => {
      const page = await joinAsPerson(t);
      const asking = ask(t);
      await until('the request', () => page.state().control.request);
      page.say('take_over');
      page.say('decline');
      await asking;
      assert.match((await gateway.command(['control', 'status'])).stdout, /curtain stays/);
      await gateway.api('POST', '/control/release');
    });
  }
});
