// The Python and JavaScript clients, through the same steps.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { openPage } from './lib/channel.mjs';
import { INSTALLERS } from './lib/clients.mjs';
import { startDesk } from './lib/desks.mjs';
import { example } from './lib/docs.mjs';
import { startInputSandbox, startSandbox } from './lib/gateway.mjs';
import { readPng } from './lib/painter.mjs';
import { freePort, temporaryFolder, until } from './lib/process.mjs';
import { makeCertificate } from './lib/proxies.mjs';
import { Viewer } from './lib/rfb.mjs';
import { KEY } from './lib/wire.mjs';

const keyIn = (url) => new URLSearchParams(new URL(url).hash.slice(1)).get('key');

for (const [language, install] of Object.entries(INSTALLERS)) {
  test(`the ${language} client`, async (t) => {
    const sdk = await install(t);
    const connect = (t, { url, token }, more) => sdk.connect(t, { url, token, ...more });

    if (language === 'python')
      await t.test('prints a link with its id, and without its key', async (t) => {
        const { gateway } = await startInputSandbox(t);
        const source = 'from porthole import Porthole; print(Porthole().links.list()[0])';
        const program = sdk.start(t, source, {
          PORTHOLE_URL: gateway.url,
          PORTHOLE_TOKEN: gateway.token,
        });
        assert.equal(await program.exited, 0, program.stderr);
        const { id, key } = (await gateway.api('GET', '/links')).links[0];
        assert.deepEqual(
          [program.stdout.includes(id), program.stdout.includes(key)],
          [true, false],
        );
      });

    await t.test('acts and looks', async (t) => {
      const { painter, gateway } = await startInputSandbox(t);
      const call = connect(t, gateway);
      const { presses, expectPresses } = painter.followPresses();
      for (const step of [
        ['leftClick', [0, 0]],
        ['rightClick', [5, 6]],
        ['middleClick'],
        ['doubleClick'],
        ['scroll', [2]],
        ['scroll', ['down', 1]],
        ['scroll', ['right', 1]],
        [
          'drag',
          [
            [1, 1],
            [50, 60],
          ],
        ],
        ['moveMouse', [70, 80]],
        ['mousePress', ['right']],
        ['mouseRelease', ['right']],
        ['write', ['é😀']],
        ['write', ['ab'], { chunkSize: 50, delayInMs: 1 }],
        ['press', ['enter']],
        ['press', [['ctrl', 'c']]],
        ['wait', [1]],
      ])
        await call(...step);
      const expected = [
        1,
        3,
        2,
        1,
        1,
        4,
        4,
        5,
        7,
        1,
        3,
        0xe9,
        0x101f600,
        0x61,
        0x62,
        KEY.enter,
        KEY.control,
        0x63,
      ];
      await expectPresses(...expected);
      assert.deepEqual([presses()[0].x, presses()[0].y], [0, 0]);
      assert.deepEqual(Object.values(await call('getCursorPosition')), [70, 80]);
      assert.deepEqual(Object.values(await call('getScreenSize')), [800, 600]);
      await assert.rejects(call('leftClick', [800, 0]), {
        name: 'PortholeError',
        code: 'bad_request',
        message: /800x600/,
      });
      await assert.rejects(call('scroll', ['sideways']), /direction must be/);

      assert.equal(readPng(Buffer.from(await call('screenshot'))).width, 800);
      const first = await call('capture', ['jpeg'], { settleMs: 20 });
      const second = await call('capture', ['jpeg'], { since: first });
      assert.deepEqual(
        [first.changed, first.settled, second.changed, second.data],
        [true, true, false, first.data],
      );
      await call('setClipboard', ['pä€']);
      assert.equal(await call('getClipboard'), 'pä€');
    });

    await t.test('runs the stream and its links', async (t) => {
      const { gateway } = await startInputSandbox(t);
      const call = connect(t, gateway);
      const watcher = await Viewer.connect(t, gateway.socketUrl());
      await assert.rejects(call('stream.start'), { code: 'stream_running', status: 409 });
      await watcher.close();
      await gateway.untilEvent({ type: 'viewer_left' });
      await call('stream.start');
      await assert.rejects(call('stream.start'), { code: 'stream_running' });

      const { links } = await gateway.api('GET', '/stream');
      const authKey = await call('stream.getAuthKey');
      assert.ok(authKey === links.control.key && authKey !== gateway.keys.control);
      assert.equal(await call('stream.getUrl'), links.control.url);
      assert.equal(await call('stream.getUrl', [], { authKey, viewOnly: true }), links.view.url);
      assert.equal(
        keyIn(await call('stream.getUrl', [], { authKey: 'a&b c', resize: 'off' })),
        'a&b c',
      );

      const link = await call('links.create', ['control'], {
        ttlS: 60,
        label: 'Ada',
        singleUse: true,
      });
      assert.deepEqual(
        [link.label, link.singleUse, (await call('links.list')).at(-1).id],
        ['Ada', true, link.id],
      );
      await call('links.revoke', [link.id]);
      const events = await call('events');
      assert.deepEqual(
        (await call('events', [events.at(-2).seq])).map(({ type }) => type),
        ['link_revoked'],
      );

      await call('stream.stop');
      await assert.rejects(call('stream.getUrl'), { code: 'no_stream' });
      await call('stream.start', [], { requireAuth: false });
      await assert.rejects(call('stream.getUrl', [], { viewOnly: true }), { code: 'auth_off' });
      await assert.rejects(connect(t, { ...gateway, token: 'wrong' })('getScreenSize'), {
        code: 'unauthorized',
      });
      await assert.rejects(connect(t, { ...gateway, url: `${gateway.url}/x` })('getScreenSize'), {
        code: 'bad_answer',
      });
      const { cert, key } = await makeCertificate(t);
      const secure = await startSandbox(t, { flags: ['--tls-cert', cert, '--tls-key', key] });
      await assert.rejects(connect(t, secure.gateway)('getScreenSize'), {
        code: 'unreachable',
        message: /certificate/,
      });
      if (language === 'python') {
        const trusting = connect(t, secure.gateway, { caFile: cert });
        assert.equal(readPng(Buffer.from(await trusting('screenshot'))).width, 800);
      }
      const plainUrl = `http://127.0.0.1:${secure.gateway.port}`;
      await assert.rejects(connect(t, { ...secure.gateway, url: plainUrl })('getScreenSize'), {
        message: /use https:/,
      });
      await assert.rejects(
        connect(t, { ...gateway, url: `http://127.0.0.1:${await freePort()}` })('getScreenSize'),
        { code: 'unreachable' },
      );
    });

    await t.test('takes turns with a person', async (t) => {
      const { painter, gateway } = await startInputSandbox(t);
      const [call, impatient] = [connect(t, gateway), connect(t, gateway, { humanTimeoutS: 0.05 })];
      const person = await openPage(t, gateway, { key: gateway.keys.control });

      /** Takes a turn in the middle of the text, and hands back. */
      async function interrupt(text) {
        const count = painter.typed().length;
        await until('typing to begin', () => painter.typed().length > count);
        person.say('take_over');
        await gateway.untilControl({ private: true });
        await assert.rejects(impatient('screenshot'), {
          name: 'HumanInControl',
          handedBack: false,
          message: /still driving/,
        });
        assert.ok(painter.typed().length < count + text.length);
        person.say('done');
      }
      // A program that answers no ping gets such characters slowly, which leaves time to cut in.
      const text = String.fromCodePoint(...Array.from({ length: 100 }, (_, i) => 0x1f600 + i));
      const keysyms = () =>
        painter
          .events()
          .filter(({ down }) => down)
          .map(({ code }) => code - 0x1000000);
      painter.typed = () => String.fromCodePoint(...keysyms());
      await Promise.all([call('write', [text], { retry: true }), interrupt(text)]);
      await painter.expectTyped(text);
      await Promise.all([
        assert.rejects(call('write', [text]), {
          name: 'HumanInControl',
          handedBack: true,
          message: /screen may have changed/,
        }),
        interrupt(text),
      ]);

      const asking = call('askHuman', ['Please']);
      await until('the request', () => person.state().control.request);
      person.say('decline');
      assert.deepEqual(await asking, { state: 'declined', cause: 'declined' });
      assert.equal((await call('askHuman', ['Anyone?'], { timeoutS: 0.01 })).state, 'timed_out');
    });

    await t.test(
      "starts programs and finds their windows, and the docs' example runs",
      async (t) => {
        const { gateway } = await startDesk(t, 'fluxbox');
        const program = sdk.start(t, example('agent.md', language), {
          PORTHOLE_URL: gateway.url,
          PORTHOLE_TOKEN: gateway.token,
        });
        await gateway.untilEvent({ type: 'control_requested' });
        const { links, window } = await gateway.api('GET', '/stream');
        const person = await openPage(t, gateway, { key: links.control.key });
        person.say('take_over');
        person.say('done');
        assert.equal(await program.exited, 0, program.stderr);
        assert.equal(program.stdout, `Open ${links.control.url}\nThe turn ended as done\n`);
        assert.equal(readPng(readFileSync(join(sdk.folder, 'screen.png'))).width, 1280);

        const call = connect(t, gateway);
        assert.deepEqual(await call('getApplicationWindows', ['XTerm']), [String(window)]);
        assert.equal(await call('getCurrentWindowId'), String(window));
        await call('launch', [['xterm', '-title', 'a b+ç', '-e', 'cat']]);
        const { id } = await call('waitForWindow', [], { title: 'a b+' });
        assert.match(await call('getWindowTitle', [String(id)]), /^a b\+/);
        assert.equal((await call('stream.switch', [id])).window, id);
        assert.equal((await call('stream.switch', [null])).window, null);
        await assert.rejects(call('waitForWindow', [], { title: 'never', timeoutS: 0.05 }), {
          code: 'window_not_found',
        });
        await assert.rejects(call('open', [join(temporaryFolder(t), 'missing')], { waitS: 20 }), {
          code: 'program_exited',
          message: /xdg-open/,
        });
      },
    );
  });
}
