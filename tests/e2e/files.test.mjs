// Files through the API: names, the root's boundary, and transfers that are whole or not at all.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import * as fs from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { connect } from 'node:tls';
import { openPage } from './lib/channel.mjs';
import { errorOf, fileUrl, openRequest, untilOpenFiles } from './lib/files.mjs';
import { BINARY, Gateway, RELEASE_BINARY, startGateway } from './lib/gateway.mjs';
import { Child, run, temporaryFolder, until } from './lib/process.mjs';
import { makeCertificate } from './lib/proxies.mjs';
import { LOCKED } from './lib/turns.mjs';
import { startXvfb } from './lib/xserver.mjs';

const MIB = 1 << 20;
const CONTENT = randomBytes(3 * MIB + 17);
const NOT_DRIVING = [423, 'not_driving'];
const OUTSIDE = [403, 'outside_root'];

/** A gateway whose root has a neighbour, `outside`, with a file `secret` in it. */
async function startWithRoot(t, { flags = [], wrapperFor, ...options } = {}) {
  const root = join(fs.realpathSync(temporaryFolder(t)), 'root');
  const outside = `${root}-2`;
  fs.mkdirSync(root);
  fs.mkdirSync(outside);
  fs.writeFileSync(join(outside, 'secret'), 'secret');
  const { display } = await startXvfb(t, { size: '320x240' });
  const gateway = await startGateway(t, display, ['--files-root', root, ...flags], {
    wrapper: wrapperFor?.(root),
    ...options,
  });
  return {
    root,
    outside,
    gateway,
    put: (path, body, fields) => gateway.call('PUT', fileUrl(path, fields), body),
    get: (path, headers) =>
      gateway.call('GET', fileUrl(path), undefined, {
        Authorization: `Bearer ${gateway.token}`,
        ...headers,
      }),
    list: async (path, fields) =>
      (await gateway.api('GET', fileUrl(path, fields, '/files/list'))).entries,
    read: (path) => fs.readFileSync(join(root, path)),
  };
}

/** An upload of which half has been sent. */
async function startUpload({ gateway, root }, path, headers) {
  const length = { 'Content-Length': CONTENT.length };
  const upload = openRequest(gateway, 'PUT', fileUrl(path), { ...length, ...headers });
  upload.request.write(CONTENT.subarray(0, MIB));
  await untilOpenFiles(gateway, root, 1);
  return upload;
}

async function expectRoundTrips({ gateway, put, get, read }) {
  for (const size of [0, 1, 4080, 16384, CONTENT.length]) {
    const bytes = CONTENT.subarray(0, size);
    assert.equal((await put(`sizes/${size}`, bytes)).body.size, size);
    assert.ok((await get(`sizes/${size}`)).bytes.equals(bytes));
  }
  const { request, response } = openRequest(gateway, 'PUT', fileUrl('chunked'), {
    Expect: '100-continue',
  });
  await once(request, 'continue');
  for (let at = 0; at < CONTENT.length; at += 100_003)
    request.write(CONTENT.subarray(at, at + 100_003));
  request.end();
  assert.equal((await response).statusCode, 201);
  assert.ok(read('chunked').equals(CONTENT));
}

test('files', async (t) => {
  const sandbox = await startWithRoot(t, { flags: ['--allow-origin', 'https://app.test'] });
  const { root, outside, gateway, put, get, list, read } = sandbox;
  const post = (route, body) => gateway.call('POST', `/files/${route}`, body);
  t.afterEach(async () => {
    await untilOpenFiles(gateway, root, 0);
    fs.rmSync(root, { recursive: true });
    fs.mkdirSync(root);
  });

  await t.test('arrive and leave exactly', () => expectRoundTrips(sandbox));

  await t.test('are replaced with their mode, through a link, unless that is refused', async () => {
    fs.writeFileSync(join(root, 'tool'), 'old', { mode: 0o750 });
    fs.symlinkSync('tool', join(root, 'link'));
    assert.equal((await put(`${root}/./link`, 'new')).status, 204);
    assert.deepEqual([`${read('tool')}`, fs.statSync(join(root, 'tool')).mode], ['new', 0o100750]);
    assert.equal((await put('tool', 'x', { overwrite: false })).body.error.code, 'file_exists');
    assert.equal((await put('tool/x', 'x')).body.error.code, 'not_a_folder');
    assert.equal((await put('.', 'x')).body.error.code, 'not_a_file');
    assert.match((await put('folder/', 'x')).body.error.message, /slash/);
    assert.match((await put(`new/${'n'.repeat(256)}`, 'x')).body.error.message, /too long/);
    assert.equal((await put('new/../../x', 'x')).status, 404);
    assert.deepEqual(fs.readdirSync(root), ['link', 'tool']);
  });

  await t.test('come in ranges', async () => {
    await put('digits', '0123456789');
    for (const [Range, ...expected] of [
      ['bytes=2-4', 206, '234', 'bytes 2-4/10'],
      ['bytes=8-99', 206, '89', 'bytes 8-9/10'],
      ['bytes=7-', 206, '789', 'bytes 7-9/10'],
      ['bytes=-2', 206, '89', 'bytes 8-9/10'],
      ['bytes=0-1,4-5', 200, '0123456789', undefined],
      ['bytes=4-2', 200, '0123456789', undefined],
    ]) {
      const { status, text, headers } = await get('digits', { Range });
      assert.deepEqual([status, text, headers['content-range']], expected);
    }
    assert.equal((await get('digits', { Range: 'bytes=10-' })).status, 416);
  });

  await t.test('may have any name, which stays text, and are never rendered', async () => {
    const ascii = String.fromCharCode(...Array.from({ length: 127 }, (_, i) => i + 1));
    const names = [
      ascii.replace(/[\r\n/]/g, ''),
      '<script>.html',
      '日本'.repeat(42),
      ' ',
      '...',
      '%2e',
    ];
    for (const name of names) {
      assert.equal((await put(name, name)).body.name, name);
      const { text, headers } = await get(name);
      const [, escaped] = /^attachment; filename="[^"\\]+"; filename\*=UTF-8''([\w%.~-]+)$/.exec(
        headers['content-disposition'],
      );
      assert.deepEqual(
        [
          text,
          decodeURIComponent(escaped),
          headers['content-type'],
          headers['x-content-type-options'],
        ],
        [name, name, 'application/octet-stream', 'nosniff'],
      );
      assert.match(headers['content-security-policy'], /^sandbox/);
    }
    assert.deepEqual(fs.readdirSync(root).sort(), names.sort());

    for (const name of [Buffer.from('a\r\nSet-Cookie: b'), Buffer.alloc(255, 0xff)]) {
      const made = await gateway.api('PUT', `/files?path_hex=${name.toString('hex')}`, 'odd');
      assert.ok(fs.existsSync(Buffer.concat([Buffer.from(`${root}/`), name])));
      const { text, headers } = await gateway.call('GET', `/files?path_hex=${made.path_hex}`);
      assert.deepEqual([text, headers['set-cookie']], ['odd', undefined]);
    }
    assert.equal((await gateway.call('GET', `/files?path=${'%FF'.repeat(255)}`)).text, 'odd');
    assert.match((await gateway.request('/api/v1/files?path=a%0Db')).text, /path_hex/);
    await gateway.expectError([400, 'bad_request', /00/], 'GET', '/files?path_hex=610062');
  });

  await t.test('are listed, moved and removed', async () => {
    assert.equal((await post('folder', { path: 'a/b' })).status, 201);
    assert.equal((await post('folder', { path: 'a/b/' })).status, 204);
    await put('a/b/c', '123');
    assert.equal((await post('folder', { path: 'a/b/c' })).body.error.code, 'file_exists');
    fs.symlinkSync('a', join(root, 'link'));
    const lines = async (depth) =>
      (await list('.', { depth })).map(({ path, type }) => `${path.slice(root.length)} ${type}`);
    assert.deepEqual(await lines(1), ['/a dir', '/link dir']);
    assert.deepEqual(await lines(9), ['/a dir', '/a/b dir', '/a/b/c file', '/link dir']);
    const moved = (await post('move', { path: 'link/b/c', to: 'x/y' })).body;
    assert.deepEqual([moved.path, moved.size], [`${root}/x/y`, 3]);
    assert.ok(Math.abs(Date.parse(moved.modified) - fs.statSync(moved.path).mtimeMs) < 1);
    await gateway.expectError([409, 'folder_not_empty'], 'DELETE', fileUrl('a'));
    await gateway.expectError([400, 'bad_request'], 'DELETE', fileUrl(root, { recursive: true }));
    await gateway.api('DELETE', fileUrl('a', { recursive: true }));
    await gateway.api('DELETE', fileUrl('link'));
    assert.deepEqual(await lines(9), ['/x dir', '/x/y file']);
  });

  await t.test('outside the root cannot be reached by any spelling or link', async () => {
    fs.mkdirSync(join(root, 'in'));
    fs.symlinkSync(outside, join(root, 'in/absolute'));
    fs.symlinkSync('../../root-2', join(root, 'in/relative'));
    fs.symlinkSync('../../root-2/secret', join(root, 'in/file'));
    await put('mine', 'x');
    for (const folder of [
      outside,
      '../root-2',
      `${root}/../root-2`,
      'in/absolute',
      'in/relative',
      'in/..//../root-2',
    ]) {
      const path = `${folder}/secret`;
      await gateway.expectError(OUTSIDE, 'GET', fileUrl(path));
      await gateway.expectError(OUTSIDE, 'PUT', fileUrl(`${folder}/new/file`), 'x');
      await gateway.expectError(OUTSIDE, 'DELETE', fileUrl(path));
      await gateway.expectError(OUTSIDE, 'GET', fileUrl(folder, {}, '/files/list'));
      await gateway.expectError(OUTSIDE, 'GET', fileUrl(path, {}, '/files/info'));
      await gateway.expectError(OUTSIDE, 'POST', '/files/folder', { path: `${folder}/new` });
      await gateway.expectError(OUTSIDE, 'POST', '/files/move', { path, to: 'stolen' });
      await gateway.expectError(OUTSIDE, 'POST', '/files/move', { path: 'mine', to: path });
    }
    await gateway.expectError(OUTSIDE, 'PUT', fileUrl('in/file'), 'x');
    await gateway.expectError(OUTSIDE, 'DELETE', fileUrl('..', { recursive: true }));
    assert.deepEqual(
      (await list('in', { depth: 3 })).map(({ type }) => type),
      ['other', 'other', 'other'],
    );
    await gateway.api('DELETE', fileUrl('in', { recursive: true }));
    assert.deepEqual(
      [fs.readdirSync(outside), `${read('../root-2/secret')}`],
      [['secret'], 'secret'],
    );
  });

  await t.test('outside the root cannot be reached by a race', async (t) => {
    fs.mkdirSync(join(root, 'folder'));
    const upload = await startUpload(sandbox, 'folder/secret');
    fs.renameSync(join(root, 'folder'), join(root, 'was'));
    fs.symlinkSync('../root-2', join(root, 'folder'));
    upload.request.end(CONTENT.subarray(MIB));
    assert.deepEqual(await errorOf(upload.response), OUTSIDE);

    fs.writeFileSync(join(root, 'was/secret'), 'harmless');
    const swap = `const { renameSync: mv, symlinkSync: ln } = require('fs'); process.chdir(process.argv[1]);
      for (;;) for (const to of ['was', '../root-2']) { ln(to, 'next'); mv('next', 'folder'); }`;
    const swapper = new Child(t, 'node', ['-e', swap, root]);
    const seen = [];
    await until('both sides of the race', async () => {
      seen.push((await get('folder/secret')).text.slice(0, 8));
      return seen.length > 30 && seen.includes('harmless') && seen.includes('{"error"');
    });
    await swapper.stop();
    assert.deepEqual([seen.includes('secret'), `${read('../root-2/secret')}`], [false, 'secret']);

    fs.renameSync(root, `${root}-was`);
    fs.symlinkSync(outside, root);
    await gateway.expectError([404, 'file_not_found', /replaced/], 'GET', fileUrl('secret'));
  });

  await t.test('that are not regular are not opened', async (t) => {
    execFileSync('mkfifo', [join(root, 'pipe')]);
    const writer = new Child(t, 'sh', ['-c', 'echo waits; echo unread >"$0"', join(root, 'pipe')]);
    await writer.untilOutput(/waits/);
    await gateway.expectError([409, 'not_a_file'], 'GET', fileUrl('pipe'));
    await gateway.expectError([409, 'not_a_file'], 'PUT', fileUrl('pipe'), 'x');
    await gateway.expectError([409, 'not_a_folder'], 'GET', fileUrl('pipe', {}, '/files/list'));
    assert.equal((await run(t, 'cat', [join(root, 'pipe')], {}, 10_000)).stdout, 'unread\n');
  });

  await t.test('stay as they were if an upload is dropped or cut short', async () => {
    await put('file', 'old');
    const dropped = await startUpload(sandbox, 'file');
    assert.deepEqual([fs.readdirSync(root), `${read('file')}`], [['file'], 'old']);
    dropped.request.destroy();
    await untilOpenFiles(gateway, root, 0);
    const cut = await startUpload(sandbox, 'new/file');
    cut.request.socket.end();
    assert.deepEqual(await errorOf(cut.response), [400, 'bad_request']);
    assert.deepEqual([fs.readdirSync(root), `${read('file')}`], [['file'], 'old']);
  });

  await t.test('stop moving when a private turn begins', async (t) => {
    fs.writeFileSync(join(root, 'large'), '');
    fs.truncateSync(join(root, 'large'), 5000 * MIB);
    assert.equal((await get('large', { Range: `bytes=${5000 * MIB - 3}-` })).text, '\0\0\0');
    await untilOpenFiles(gateway, root, 0);
    const upload = await startUpload(sandbox, 'new');
    const download = await openRequest(gateway, 'GET', fileUrl('large')).response;
    const page = await openPage(t, gateway, { key: gateway.keys.control });
    page.say('take_over');
    assert.deepEqual(await errorOf(upload.response), LOCKED);
    await untilOpenFiles(gateway, root, 0);
    await assert.rejects(download.toArray(), /aborted/);
    assert.deepEqual(fs.readdirSync(root), ['large']);
    await gateway.api('POST', '/control/release');
  });

  await t.test(
    'are moved by a page only with a link for that, and only while it drives',
    async (t) => {
      const makeLink = (fields) => ['POST', '/links', { role: 'control', files: true, ...fields }];
      await gateway.expectError([400, 'bad_request', /control/], ...makeLink({ role: 'view' }));
      const link = await gateway.api(...makeLink());
      const page = await openPage(t, gateway, { key: link.key });
      const plain = await openPage(t, gateway, { key: gateway.keys.control });
      assert.deepEqual([link.files, plain.files_token], [true, undefined]);
      const headers = { 'X-Auth-Token': page.files_token, Origin: 'https://app.test' };
      const ask = (method, url, more) =>
        gateway.request(url, { method, headers: { ...headers, ...more } });
      const outcome = async (...how) => {
        const { status, text } = await ask(...how);
        return [status, JSON.parse(text).error?.code];
      };
      assert.deepEqual(await outcome('PUT', fileUrl('mine')), NOT_DRIVING);
      plain.say('take_over', { private: false });
      await gateway.untilControl({ turn: 'held' });
      assert.deepEqual(await outcome('GET', '/files/list'), NOT_DRIVING);
      await gateway.api('POST', '/control/release');

      page.say('take_over');
      await until('the right', () => page.state().may_move_files);
      const made = await ask('PUT', fileUrl('mine'));
      assert.deepEqual([made.status, made.headers['access-control-allow-origin']], [201, '*']);
      assert.equal((await ask('OPTIONS', '/files')).status, 204);
      assert.equal((await ask('GET', '/files/list', { Origin: 'https://other.test' })).status, 403);
      assert.equal(
        (await ask('GET', '/files/list', { 'X-Auth-Token': gateway.token })).status,
        401,
      );
      const asBearer = { Authorization: `Bearer ${page.files_token}` };
      assert.equal((await ask('GET', '/api/v1/files/list', asBearer)).status, 401);

      await untilOpenFiles(gateway, root, 0);
      const { response } = await startUpload(sandbox, 'late', headers);
      await gateway.api('DELETE', `/links/${link.id}`);
      assert.deepEqual(await errorOf(response), NOT_DRIVING);
      assert.deepEqual(await outcome('PUT', fileUrl('mine')), [401, 'unauthorized']);
      assert.ok(!gateway.child.stderr.includes(page.files_token));
    },
  );

  await t.test('move from the command line', async (t) => {
    const local = join(temporaryFolder(t), 'a\nname');
    const files = (...words) => gateway.command(['files', ...words]);
    fs.writeFileSync(local, CONTENT);
    assert.equal((await files('put', local, 'in/')).status, 0);
    assert.match((await files('put', '--no-overwrite', local, 'in/')).stderr, /has that name/);
    assert.match((await files('list', 'in')).stdout, /^file +3145745 .*in\/a\\u000aname$/m);
    await files('move', 'in/a\nname', 'moved');
    assert.equal((await files('get', 'nothing', local)).status, 1);
    assert.equal((await files('get', 'moved', `${local}-2`)).status, 0);
    assert.ok([local, `${local}-2`].every((path) => fs.readFileSync(path).equals(CONTENT)));

    const script = 'echo piped | "$0" files put - piped && "$0" files get piped';
    const environment = { ...gateway.runtime, DISPLAY: gateway.display };
    assert.equal((await run(t, 'sh', ['-c', script, BINARY], environment)).stdout, 'piped\n');
  });
});

test('files arrive and leave exactly over TLS, and a crash leaves no part of one', async (t) => {
  const { pem, cert, key } = await makeCertificate(t);
  const sandbox = await startWithRoot(t, { flags: ['--tls-cert', cert, '--tls-key', key] });
  const { gateway, root } = sandbox;
  gateway.ca = pem;
  await expectRoundTrips(sandbox);
  await untilOpenFiles(gateway, root, 0);
  // A client that says goodbye and is gone at once, as curl is, cannot be answered.
  for (const path of ['files?path=dropped', 'clipboard']) {
    const socket = connect({ port: gateway.port, host: '127.0.0.1', rejectUnauthorized: false });
    socket.write(
      `PUT /api/v1/${path} HTTP/1.1\r\nAuthorization: Bearer ${gateway.token}\r\n` +
        'Content-Length: 9999\r\nExpect: 100-continue\r\n\r\n',
    );
    await once(socket, 'data');
    gateway.child.process.kill('SIGSTOP');
    await once(socket.end('part'), 'finish');
    await once(socket.destroy(), 'close');
    gateway.child.process.kill('SIGCONT');
  }
  await gateway.untilAsleep();
  await startUpload(sandbox, 'unfinished');
  gateway.expectedStatus = 'SIGKILL';
  await gateway.child.stop('SIGKILL');
  assert.deepEqual(fs.readdirSync(root), ['chunked', 'sizes']);
});

test('a full disk leaves the old file and no other', async (t) => {
  const mount = 'mount -t tmpfs -o size=1m none "$0" && exec "$@"';
  const { gateway, put, get, list } = await startWithRoot(t, {
    wrapperFor: (root) => ['unshare', '--map-root-user', '--mount', 'sh', '-c', mount, root],
  });
  await put('file', 'old');
  for (const length of [{ 'Content-Length': CONTENT.length }, {}]) {
    const { request, response } = openRequest(gateway, 'PUT', fileUrl('file'), length);
    request.end(CONTENT);
    assert.deepEqual(await errorOf(response), [507, 'disk_full']);
  }
  assert.deepEqual([(await get('file')).text, (await list('.')).length], ['old', 1]);
  assert.equal((await put('fits', CONTENT.subarray(0, MIB / 2))).status, 201);
});

test('a large file of unknown length moves in little memory', async (t) => {
  const { gateway, root } = await startWithRoot(t, { binary: RELEASE_BINARY });
  const peakKib = () =>
    Number(/VmHWM:\s+(\d+)/.exec(fs.readFileSync(`/proc/${gateway.child.pid}/status`))[1]);
  const before = peakKib();
  const script = `head -c 200M /dev/zero | "$0" files put - large && "$0" files get large | wc -c`;
  const environment = { ...gateway.runtime, DISPLAY: gateway.display };
  const { stdout } = await run(t, 'sh', ['-c', script, RELEASE_BINARY], environment);
  assert.deepEqual([Number(stdout), fs.statSync(join(root, 'large')).size], [200 * MIB, 200 * MIB]);
  assert.ok(peakKib() - before < 4096, `it grew by ${peakKib() - before} KiB`);
});

test('the root must be a folder, and one of / leaves /proc out', async (t) => {
  const { display } = await startXvfb(t, { size: '320x240' });
  const failed = new Gateway(t, ['serve', '--display', display, '--files-root', '/nowhere']);
  failed.expectedStatus = 1;
  await failed.child.untilLog(/cannot use \/nowhere for files: No such file/);

  const gateway = await startGateway(t, display, ['--files-root', '/']);
  const link = join(temporaryFolder(t), 'link');
  fs.symlinkSync(`${link}-target`, link);
  await gateway.api('PUT', fileUrl(link), 'through');
  assert.equal((await gateway.call('GET', fileUrl(`${link}-target`))).text, 'through');
  await gateway.expectError([409, 'not_a_file'], 'GET', fileUrl('/proc/self/environ'));
  await gateway.expectError([409, 'not_a_file'], 'GET', fileUrl('/dev/zero'));
  await gateway.expectError([400, 'bad_request'], 'GET', fileUrl(`/proc/self/root${link}`));
});
