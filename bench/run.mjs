// Measures Porthole and its peers in one run, and prints tables. docs/performance.md has the method.
// SUITES=A,B and SERVERS=A,B pick among the tables and the columns; ROUNDS=N sets the rounds.
import { writeFileSync } from 'node:fs';
import { cpus } from 'node:os';
import { withScope } from '../tests/e2e/lib/process.mjs';
import { printTable } from './report.mjs';
import { agent } from './suites/agent.mjs';
import { basics } from './suites/basics.mjs';
import { browser } from './suites/browser.mjs';
import { crowd } from './suites/crowd.mjs';
import { files } from './suites/files.mjs';
import { footprint } from './suites/footprint.mjs';
import { motion } from './suites/motion.mjs';
import { pages } from './suites/pages.mjs';
import { reading } from './suites/reading.mjs';
import { recording } from './suites/recording.mjs';
import { screenshots } from './suites/screenshots.mjs';
import { sizes, viewers } from './suites/scale.mjs';
import { startup } from './suites/startup.mjs';

/**
 * Each has `columns`, `rows` and `measure(scope, column)`. It may have `compare(round)`, which adds
 * figures that take several columns' results, and `finish(rounds)`.
 */
const SUITES = {
  pages,
  basics,
  motion: motion('1280x800'),
  motion1080: motion('1920x1080'),
  crowd,
  browser,
  agent,
  startup,
  footprint,
  screenshots,
  files,
  reading,
  recording,
  viewers,
  sizes,
};
const ROUNDS = Number(process.env.ROUNDS ?? 3);
const picked = (variable, all) =>
  all.filter((name) => process.env[variable]?.split(',').includes(name) ?? true);

console.log(
  `${cpus().length} cores, ${cpus()[0].model}. Median (lowest-highest) of ${ROUNDS} rounds.`,
);
for (const name of picked('SUITES', Object.keys(SUITES))) {
  const suite = SUITES[name];
  const rounds = Object.fromEntries(picked('SERVERS', suite.columns).map((column) => [column, []]));
  for (let round = 1; round <= ROUNDS; round++) {
    for (const [column, results] of Object.entries(rounds)) {
      console.error(`${name}, round ${round} of ${ROUNDS}: ${column}`);
      results.push(await withScope((scope) => suite.measure(scope, column)));
    }
    const latest = Object.entries(rounds).map(([column, results]) => [column, results.at(-1)]);
    suite.compare?.(Object.fromEntries(latest));
  }
  writeFileSync(`build/bench/${name}.json`, JSON.stringify(rounds, null, 2));
  console.log(`\n${name}\n`);
  printTable(suite.rows, rounds);
  suite.finish?.(rounds);
}
