// A gigabyte each way with curl, beside nginx, and the key echo meanwhile.
import { randomBytes } from 'node:crypto';
import { appendFileSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { openChannel } from '../../tests/e2e/lib/channel.mjs';
import { RELEASE_BINARY, startGateway } from '../../tests/e2e/lib/gateway.mjs';
import {
  Child,
  freePort,
  output,
  temporaryFolder,
  untilListening,
} from '../../tests/e2e/lib/process.mjs';
import { findNginx } from '../../tests/e2e/lib/proxies.mjs';
import { startXvfb } from '../../tests/e2e/lib/xserver.mjs';
import { startProbe } from '../probe.mjs';
import { median, percentile, timesMore, under } from '../report.mjs';

const MIB = 1 << 20;
const SIZE = 1024 * MIB;

const peakMib = (pid) => /VmHWM:\s+(\d+)/.exec(readFileSync(`/proc/${pid}/status`))[1] / 1024;

/** With sendfile, and the buffer at which it took uploads fastest, of 16k, 64k, 256k and 1m. */
async function nginx(scope, root) {
  const folder = temporaryFolder(scope);
  const port = await freePort();
  const temporaryPaths = ['client_body', 'proxy', 'fastcgi', 'uwsgi', 'scgi'].map(
    (name) => `${name}_temp_path ${folder};`,
  );
  writeFileSync(
    join(folder, 'nginx.conf'),
    `daemon off; master_process off; error_log stderr; pid ${folder}/pid; events {}
     http {
       access_log off; sendfile on; ${temporaryPaths.join(' ')}
       client_max_body_size 0; client_body_buffer_size 256k;
       server { listen 127.0.0.1:${port}; root ${root}; dav_methods PUT; }
     }`,
  );
  const { pid } = new Child(scope, findNginx(), ['-c', join(folder, 'nginx.conf')]);
  await untilListening(port);
  return { pid, url: `http://127.0.0.1:${port}/large` };
}

/** The probe's viewer is that of a page, since only a driver's upload goes on while someone types. */
async function porthole(scope, root) {
  const x = await startXvfb(scope, { size: '1280x800' });
  const gateway = await startGateway(scope, x.display, ['--files-root', root], {
    binary: RELEASE_BINARY,
  });
  const { key } = await gateway.api('POST', '/links', { role: 'control', files: true });
  const page = await openChannel(scope, gateway, { key });
  const { pid } = gateway.child;
  const path = `/websockify?ticket=${page.ticket}`;
  const start = () => ({ display: x.display, port: gateway.port, path, xPid: x.pid, pids: [pid] });
  const { measure } = await startProbe(scope, 'Porthole', { start });
  page.socket.send(JSON.stringify({ type: 'take_over' }));
  await gateway.untilControl({ turn: 'held' });
  await measure('keys', 10);
  return { pid, url: `${gateway.url}/files?path=large`, token: page.files_token, measure };
}

/** The 95th percentile of the key echo, while a transfer is repeated. */
async function echoDuring(transfer, measure) {
  let isMeasuring = true;
  const transfers = (async () => {
    while (isMeasuring) await transfer();
  })();
  const { keyMs } = await measure('keys', 100);
  isMeasuring = false;
  await transfers;
  return percentile(keyMs, 0.95);
}

export const files = {
  columns: ['Porthole', 'nginx'],

  async measure(scope, column) {
    const folder = temporaryFolder(scope);
    const [source, root] = [join(folder, 'source'), join(folder, 'root')];
    mkdirSync(root);
    const block = randomBytes(16 * MIB);
    for (let size = 0; size < SIZE; size += block.length) appendFileSync(source, block);
    await output(scope, 'sync', [source]);

    const { pid, url, token, measure } = await (column === 'nginx' ? nginx : porthole)(scope, root);
    async function curl(...words) {
      const common = ['-sSf', '-o', '/dev/null', '-w', '%{time_total}', '--noproxy', '*'];
      const header = ['-H', `X-Auth-Token: ${token}`];
      return SIZE / 1e6 / (await output(scope, 'curl', [...common, ...header, ...words, url]));
    }
    const download = () => curl();
    function upload() {
      rmSync(join(root, 'large'), { force: true });
      return curl('-T', source);
    }
    const thrice = async (transfer) =>
      median([await transfer(), await transfer(), await transfer()]);

    const before = peakMib(pid);
    const result = { up: await thrice(upload), down: await thrice(download) };
    await output(scope, 'cmp', [source, join(root, 'large')]);
    result.memory = peakMib(pid) - before;
    if (!measure) return result;
    return {
      ...result,
      upEcho: await echoDuring(upload, measure),
      downEcho: await echoDuring(download, measure),
    };
  },

  rows: [
    { title: 'upload, MB/s', key: 'up', ...timesMore('nginx', 0.8) },
    { title: 'download, MB/s', key: 'down', ...timesMore('nginx', 0.8) },
    { title: 'rise of the peak memory, MiB', key: 'memory', ...under(4) },
    { title: 'key echo during uploads, p95 in ms', key: 'upEcho', ...under(16.7) },
    { title: 'key echo during downloads, p95 in ms', key: 'downEcho', ...under(16.7) },
  ],
};
