// What a process uses, from /proc.
import { readFileSync, readdirSync } from 'node:fs';

/** The time on a core so far, of all of its threads. */
export const cpuMs = (pid) =>
  readdirSync(`/proc/${pid}/task`)
    .map((thread) => parseInt(readFileSync(`/proc/${pid}/task/${thread}/schedstat`, 'utf8')) / 1e6)
    .reduce((sum, ms) => sum + ms);

export const pssKib = (pid) =>
  Number(/^Pss:\s+(\d+)/m.exec(readFileSync(`/proc/${pid}/smaps_rollup`, 'utf8'))[1]);
