// Measures Porthole and its peers in one run, and prints a table. docs/performance.md has the method.
// ROUNDS=N sets the number of rounds, and SERVERS=A,B picks among the columns.
import { readFileSync, writeFileSync } from 'node:fs';
import { Child, descendants, withScope } from '../tests/e2e/lib/process.mjs';
import { renderArticle } from './article.mjs';
import { median, printReport } from './report.mjs';
import { SERVERS } from './servers.mjs';

const [WIDTH, HEIGHT] = [1280, 800];
const ARTICLE = 'build/bench/article.ppm';
const ROUNDS = Number(process.env.ROUNDS ?? 3);
const NAMES = process.env.SERVERS?.split(',') ?? Object.keys(SERVERS);

const pssMib = (pid) =>
  Number(/^Pss:\s+(\d+)/m.exec(readFileSync(`/proc/${pid}/smaps_rollup`, 'utf8'))[1]) / 1024;

async function measure(scope, name) {
  const server = await SERVERS[name](scope, `${WIDTH}x${HEIGHT}`);
  const probe = new Child(scope, 'build/bench/probe', [ARTICLE, server.port, server.path], {
    DISPLAY: server.display,
  });
  await probe.untilOutput(/^ready\n/, 60_000);
  await server.onReady?.();
  const pids = server.pids.flatMap((pid) => [pid, ...descendants(pid)]);
  probe.send([server.xPid, ...pids].join(' '));
  await probe.untilOutput(/^done\n/m, 180_000);

  const result = Object.assign({}, ...probe.stdout.match(/^{.*}$/gm).map(JSON.parse));
  const memoryMib = pids.reduce((sum, pid) => sum + pssMib(pid), 0);
  // Xtigervnc is its own X server, so its share cannot be told apart.
  const isOwnXServer = name.startsWith('Xtigervnc');
  return {
    ...result,
    keyMs: median(result.keyMs),
    memoryMib: isOwnXServer ? undefined : memoryMib,
  };
}

await renderArticle(ARTICLE, WIDTH);
const rounds = Object.fromEntries(NAMES.map((name) => [name, []]));
for (let round = 1; round <= ROUNDS; round++) {
  for (const name of NAMES) {
    console.error(`round ${round} of ${ROUNDS}: ${name}`);
    rounds[name].push(await withScope((scope) => measure(scope, name)));
  }
}
writeFileSync('build/bench/results.json', JSON.stringify(rounds, null, 2));
printReport(rounds);
