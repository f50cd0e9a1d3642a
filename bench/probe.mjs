// Starts a server with bench/probe.c on it, and asks that for measurements.
import { execFileSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { Child, descendants } from '../tests/e2e/lib/process.mjs';
import { startSlowLink } from '../tests/e2e/lib/proxies.mjs';
import { renderArticle } from './article.mjs';
import { SERVERS } from './servers.mjs';
import { pssKib } from './usage.mjs';

const FILM = 'build/bench/film.raw';
const PHOTO = '/usr/share/backgrounds/mate/nature/Garden.jpg';

/** Two seconds of a camera that pans and rolls, so that no pixel merely moves. */
function renderFilm() {
  const filters =
    "scale=1400:-1,loop=-1:1,setpts=N/60/TB,rotate='0.03*sin(PI*t)',crop=960:540:'220+80*cos(PI*t)':'160+30*sin(PI*t)'";
  const words = `-v error -framerate 60 -i ${PHOTO} -vf format=rgb24,${filters} -r 60 -frames:v 120 -pix_fmt bgr0 -f rawvideo ${FILM}`;
  execFileSync('ffmpeg', words.split(' '));
}

export async function startProbe(
  scope,
  column,
  { size = '1280x800', isSlow = false, start = SERVERS[column] } = {},
) {
  const article = `build/bench/article-${size}.ppm`;
  if (!existsSync(article)) await renderArticle(article, parseInt(size));
  if (!existsSync(FILM)) renderFilm();

  const server = await start(scope, size);
  const port = isSlow ? await startSlowLink(scope, server.port) : server.port;
  const probe = new Child(
    scope,
    'build/bench/probe',
    [article, FILM, port, server.path, column === 'as JPEG' ? 'jpeg' : 'h264'],
    { DISPLAY: server.display },
  );
  const ask = async (...words) => JSON.parse(await probe.ask(...words));
  await ask('rest', 0);
  await server.onReady?.();
  await ask('rest', column === 'x11vnc' || isSlow ? 2000 : 500); // x11vnc is slow to take input at first

  const pids = () => server.pids.flatMap((pid) => [pid, ...descendants(pid)]);
  return {
    async measure(...words) {
      if (words[0] !== 'exact') await ask('pids', server.xPid, ...pids());
      return ask(...words);
    },
    memoryKib: () => pids().reduce((sum, pid) => sum + pssKib(pid), 0),
    xMemoryKib: () => pssKib(server.xPid),
  };
}
