// The clients' `commands` and `files`. Python's steps are in tests/sdk/python/with_gateway.py.
import assert from 'node:assert/strict';
import { randomBytes } from 'node:crypto';
import {
  createReadStream,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  realpathSync,
  truncateSync,
  writeFileSync,
} from 'node:fs';
import { userInfo } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { test } from 'node:test';
import { Porthole, signLink } from '../../build/sdk/js/dist/index.js';
import { openChannel, openPage } from './lib/channel.mjs';
import { PYTHON } from './lib/clients.mjs';
import { example } from './lib/docs.mjs';
import { startGateway } from './lib/gateway.mjs';
import { Child, output, temporaryFolder, until } from './lib/process.mjs';
import { startXvfb } from './lib/xserver.mjs';

const LONG = Array.from({ length: 400_000 }, (_, i) => `${i + 1}\n`).join('');
const MIB = 1024 * 1024;
const SECRET = 's'.repeat(32);

test("the clients' commands and files", async (t) => {
  const root = realpathSync(temporaryFolder(t));
  const secretFile = join(temporaryFolder(t), 'secret');
  writeFileSync(secretFile, SECRET, { mode: 0o600 });
  const flags = [
    '--allow-commands',
    '--files-root',
    root,
    '--name',
    'box',
    '--link-secret-file',
    secretFile,
  ];
  const gateway = await startGateway(t, (await startXvfb(t)).display, flags, {
    environment: { HOME: root },
  });
  const page = await openPage(t, gateway, { key: gateway.keys.control });
  const person = (action) => {
    page.say(action);
    return gateway.untilControl({ private: action === 'take_over' });
  };
  const environment = {
    PORTHOLE_URL: gateway.url,
    PORTHOLE_TOKEN: gateway.token,
    PYTHONPATH: 'sdk/python',
    PYTHONDONTWRITEBYTECODE: '1',
  };
  const { commands, files, links } = new Porthole({ ...gateway, humanTimeoutS: 0 });

  await t.test('both Python clients', async (t) => {
    const python = new Child(t, PYTHON, ['tests/sdk/python/with_gateway.py'], {
      ...environment,
      FILES_ROOT: root,
    });
    for await (const line of createInterface(python.process.stdout)) {
      await person(line.replace('person: ', ''));
      python.send('');
    }
    assert.equal(await python.exited, 0, python.stderr);
  });

  await t.test("the docs' examples run", async (t) => {
    const source = ['Commands', 'The async client']
      .map((heading) => example('clients.md', 'python', heading))
      .join('\n');
    assert.equal(await output(t, PYTHON, ['-c', source], environment), 'HELLO\n3\nHELLO\n');
  });

  await t.test('JavaScript runs commands', async () => {
    mkdirSync(join(root, 'work'));
    let seen = '';
    const result = await commands.run('seq 400000; echo "$A $PWD" >&2', {
      envs: { A: 'é' },
      user: userInfo().username,
      cwd: 'work',
      onStdout: (text) => (seen += text),
    });
    assert.ok(result.stdout === LONG && seen === LONG);
    assert.deepEqual([result.stderr, result.truncated], [`é ${root}/work\n`, false]);

    await assert.rejects(commands.run(['sh', '-c', 'echo no >&2; exit 3']), {
      name: 'CommandExitError',
      exitCode: 3,
      stderr: 'no\n',
    });
    await assert.rejects(commands.run(['sleep', '600'], { timeoutMs: 50 }), {
      name: 'TimeoutError',
      code: 'command_timeout',
    });
    await assert.rejects(commands.run('true', { cwd: 'missing' }), {
      name: 'InvalidArgumentError',
    });
  });

  await t.test("JavaScript's handles", async (t) => {
    const cat = await commands.run(['cat'], { background: true, stdin: true });
    await cat.sendStdin('a');
    await commands.sendStdin(cat.pid, Buffer.from('é'));
    await until('the echo', () => cat.stdout === 'aé');
    assert.deepEqual(
      (await commands.list()).map(({ pid, cmd }) => [pid, cmd]),
      [[cat.pid, 'cat']],
    );
    const second = await commands.connect(cat.pid, { timeoutMs: 50 });
    await assert.rejects(second.wait(), { name: 'TimeoutError', code: 'follow_timeout' });
    await commands.closeStdin(cat.pid);
    assert.deepEqual([(await cat.wait()).stdout, (await second.wait()).stdout], ['aé', 'aé']);
    await assert.rejects(cat.sendStdin('late'), { name: 'NotFoundError' });

    const sleep = await commands.run(['sleep', '600'], { background: true });
    assert.deepEqual([await commands.kill(sleep.pid), await sleep.kill()], [true, false]);
    await assert.rejects(sleep.wait(), { exitCode: -1, error: 'signal: killed' });

    const alone = await commands.run(['sh', '-c', 'seq 400000; touch ended'], { background: true });
    await alone.disconnect();
    await until('the command to end', () => existsSync(join(root, 'ended')));
    const warn = t.mock.method(console, 'warn', () => {});
    const { truncated, stdout } = await alone.wait();
    assert.match(warn.mock.calls[0].arguments[0], /holdOutput/);
    assert.ok(truncated && stdout.endsWith(LONG.slice(-MIB / 2)));
  });

  await t.test('JavaScript handles files of any name', async () => {
    for (const [name, bytes = name] of [['a +%41&#?=;\\..'], ['é\n\r😀'], ['\udcff', [0xff]]]) {
      const path = `names/${name}/${name}`;
      for (const text of ['first', 'sécond']) {
        assert.deepEqual(await files.write(path, text), {
          name,
          type: 'file',
          path: `${root}/${path}`,
        });
        assert.equal(await files.read(path), text);
      }
      const moved = await files.rename(path, `${path}2`);
      assert.deepEqual(readdirSync(join(root, 'names'), 'buffer'), [Buffer.from(bytes)]);
      const listed = await files.list('~/names', { depth: 2 });
      assert.deepEqual([listed[0].type, listed.slice(1)], ['dir', [moved]]);
      await files.remove(listed[0].path);
      await files.remove(listed[0].path);
      assert.equal(await files.exists(path), false);
    }
    assert.deepEqual([await files.makeDir('d'), await files.makeDir('d')], [true, false]);
    const events = [];
    const watch = await files.watchDir('d', ({ type, name }) => events.push(`${type} ${name}`));
    await files.write([{ path: 'd/empty', data: new ArrayBuffer(0) }]);
    await until('the event', () => events.includes('create empty'));
    await watch.stop();
    assert.equal((await files.read('d/empty', { format: 'blob' })).size, 0);
    await assert.rejects(files.write('d/empty', new Uint8Array(MIB), { overwrite: false }), {
      code: 'file_exists',
    });
    await assert.rejects(files.read('missing'), { name: 'FileNotFoundError' });
  });

  await t.test('JavaScript streams both ways', async () => {
    const data = randomBytes(4 * MIB + 1);
    await files.write('blob', new Blob([data]));
    await files.write('piped', await files.read('blob', { format: 'stream' }));
    await files.write('copy', createReadStream(join(root, 'piped')));
    assert.ok(data.equals(readFileSync(join(root, 'copy'))));
    assert.ok(data.equals(await files.read('copy', { format: 'bytes' })));
  });

  await t.test('JavaScript loses nothing to a private turn', async () => {
    writeFileSync(join(root, 'big'), '');
    truncateSync(join(root, 'big'), 1024 * MIB);
    const download = await files.read('big', { format: 'stream' });
    const onStdout = async (text) => {
      if (text !== 'ready') return;
      await person('take_over');
      writeFileSync(join(root, 'go'), '');
    };
    const script = 'printf ready; until [ -e go ]; do sleep 0.01; done; seq 400000';
    const error = await commands.run(script, { onStdout }).catch((error) => error);
    assert.equal(error.name, 'HumanInControl');
    await assert.rejects(download.pipeTo(new WritableStream()), { code: 'cut_short' });
    await assert.rejects(files.write('refused', new Uint8Array(8 * MIB)), {
      name: 'HumanInControl',
    });
    await person('done');
    assert.ok((await error.handle.wait()).stdout === `ready${LONG}`);
  });

  await t.test('links that JavaScript makes and signs allow files', async (t) => {
    for (const { key } of [
      await links.create('control', { files: true }),
      await signLink(SECRET, 'box', { role: 'control', files: true }),
    ])
      assert.equal(typeof (await openChannel(t, gateway, { key })).files_token, 'string');
  });
});
