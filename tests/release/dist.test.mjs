// Runs the tarballs of `make dist` on bare Debian systems, which `make test-dist` has made. It needs root.
import assert from 'node:assert/strict';
import * as fs from 'node:fs';
import { createServer } from 'node:https';
import { machine } from 'node:os';
import { basename, dirname, join } from 'node:path';
import { test } from 'node:test';
import { setTimeout as pause } from 'node:timers/promises';
import { QUIET_FLAGS, startChromium } from '../e2e/lib/browser.mjs';
import { startInputSandbox } from '../e2e/lib/gateway.mjs';
import { output, run, temporaryFolder, until } from '../e2e/lib/process.mjs';
import { makeCertificate } from '../e2e/lib/proxies.mjs';
import { listenOnLoopback, openNoVnc } from '../e2e/lib/viewers.mjs';
import { enterChroot, unpackChroot } from './chroot.mjs';

const TARBALLS = process.env.TARBALLS.split(' ');
const BINARY = '/usr/local/bin/porthole';

/** An OpenSSL that read this would have no algorithm left. */
const FIPS_CONFIGURATION = `config_diagnostics = 1
openssl_conf = start
[start]
alg_section = algorithms
[algorithms]
default_properties = fips=yes
`;

function writeFile(path, content) {
  fs.mkdirSync(dirname(path), { recursive: true });
  fs.writeFileSync(path, content);
}

/** Gives the system's root, and a command line that runs a program of the tarball in it. */
async function install(t, tarball, suite, arch) {
  const root = await unpackChroot(t, `${suite}-${arch}`);
  fs.mkdirSync(join(root, 'usr/local'), { recursive: true });
  await output(t, 'tar', ['-xzf', tarball, '-C', join(root, 'usr/local')]);
  for (const folder of ['etc/ssl', 'usr/lib/ssl'])
    writeFile(join(root, folder, 'openssl.cnf'), FIPS_CONFIGURATION);

  const wrapper = ['env', '-u', 'SSL_CERT_FILE', '-u', 'SSL_CERT_DIR', ...enterChroot(root)];
  if (arch === machine()) return { root, wrapper };
  fs.copyFileSync(`/usr/bin/qemu-${arch}-static`, join(root, 'qemu'));
  return { root, wrapper: [...wrapper, '/qemu'] };
}

/** An https server that collects the types of the events that are posted to it. */
async function startReceiver(t, certificate) {
  const types = [];
  const credentials = { cert: certificate.pem, key: fs.readFileSync(certificate.key) };
  const server = createServer(credentials, async (request, response) => {
    types.push(JSON.parse(Buffer.concat(await request.toArray())).type);
    response.writeHead(204).end();
  });
  return { types, url: `https://localhost:${await listenOnLoopback(t, server)}/` };
}

/** Plays a video until stock noVNC has decoded H.264, and then expects the exact picture. */
async function expectVideo(t, { painter, gateway }) {
  const browser = await startChromium(t, { args: [...QUIET_FLAGS, '--ignore-certificate-errors'] });
  const viewer = await openNoVnc(t, browser, 1.7, gateway.socketUrl());
  await viewer.page.evaluate(() => {
    const { close } = VideoFrame.prototype; // noVNC closes each once it has drawn it
    window.drawn = 0;
    VideoFrame.prototype.close = function () {
      window.drawn++;
      close.call(this);
    };
  });
  let seed = 0;
  await until('noVNC to draw frames of H.264', async () => {
    for (let i = 0; i < 10; i++) {
      await painter.ask('draw', 0, 200, 150, 400, 300, 'photo', (seed += 400), 0, 0);
      await pause(30);
    }
    return viewer.page.evaluate(() => window.drawn > 5);
  });
  await painter.untilShownBy(viewer);
}

for (const tarball of TARBALLS) {
  const [, arch] = /-linux-(\w+)\.tar\.gz$/.exec(tarball);

  test(`${arch}: the checksum holds, each part has its licence, and folders stay as they were`, async (t) => {
    const check = ['-C', dirname(tarball), 'sha256sum', '-c', `${basename(tarball)}.sha256`];
    assert.match(await output(t, 'env', check), /: OK$/m);

    const prefix = temporaryFolder(t);
    const folders = [prefix, join(prefix, 'bin'), join(prefix, 'share')];
    for (const folder of folders) {
      fs.mkdirSync(folder, { recursive: true });
      fs.chownSync(folder, 1000, 50);
      fs.chmodSync(folder, 0o2775);
    }
    await output(t, 'tar', ['-xzf', tarball, '-C', prefix]);
    const describe = (path) => ['uid', 'gid', 'mode'].map((field) => fs.statSync(path)[field]);
    for (const folder of folders) assert.deepEqual(describe(folder), [1000, 50, 0o42775]);
    assert.deepEqual(describe(join(prefix, 'bin/porthole')), [0, 0, 0o100755]);

    const read = (path) => fs.readFileSync(join(prefix, 'share', path), 'utf8');
    assert.match(read('man/man1/porthole.1'), /^\.TH /m);
    const parts = read('doc/porthole/SOURCES').match(/^\S+/gm);
    for (const name of ['porthole', 'openssl', 'x264', 'libvncserver', 'novnc', 'pako'])
      assert.ok(parts.includes(name), name);
    for (const name of [...parts, 'GPL-3', 'MPL-2.0'])
      assert.match(read(`doc/porthole/licenses/${name}`), /copyright|licen[cs]e/i, name);
  });

  test(`${arch}: the libraries have their SIMD code`, async (t) => {
    const symbols = await output(t, 'nm', [`build/dist-${arch}/porthole`]);
    const simd = arch === 'x86_64' ? 'avx2' : 'neon';
    const deflate = arch === 'x86_64' ? 'encode_deflate_icf_04' : 'encode_deflate_icf_aarch64';
    for (const name of [`jsimd_\\w+_${simd}`, `x264_\\w+_${simd}`, `ARGBToYRow_${simd}`, deflate])
      assert.ok(new RegExp(` ${name}$`, 'im').test(symbols), name);
  });

  for (const suite of ['bullseye', 'bookworm', 'trixie']) {
    test(`${arch} on ${suite}: it streams H.264 over TLS, and trusts the system's authorities`, async (t) => {
      const { root, wrapper } = await install(t, tarball, suite, arch);
      const [ours, theirs] = [await makeCertificate(t), await makeCertificate(t)];
      writeFile(join(root, 'etc/hosts'), '127.0.0.1 localhost\n');
      writeFile(join(root, 'etc/nsswitch.conf'), 'hosts: files\n');
      const authorities = join(root, 'etc/ssl/certs/ca-certificates.crt');
      writeFile(authorities, theirs.pem);
      const receiver = await startReceiver(t, theirs);
      const sandbox = await startInputSandbox(t, {
        binary: BINARY,
        wrapper,
        flags: ['--tls-cert', ours.cert, '--tls-key', ours.key, '--webhook', receiver.url],
      });
      await expectVideo(t, sandbox);
      await until('the webhook', () => receiver.types.includes('stream_started'));

      const [program, ...words] = [...wrapper, BINARY, 'health', '--url', sandbox.gateway.url];
      assert.match((await run(t, program, words)).stderr, /not trusted/);
      fs.appendFileSync(authorities, ours.pem);
      assert.equal(await output(t, program, words), 'ok\n');
    });
  }
}

test('the build refuses a binary that needs a newer glibc, or another library', async (t) => {
  const { status, stderr } = await run(t, 'packaging/dist/check-binary.sh', [
    'build/tests/painter',
  ]);
  assert.equal(status, 1);
  for (const fault of [/needs libX11\.so/, /needs GLIBC_2\.34/, /lacks Flags: NOW PIE/])
    assert.match(stderr, fault);
  assert.doesNotMatch(stderr, /libc\.so|GLIBC_2\.(2\.5|17)$/m);
});
