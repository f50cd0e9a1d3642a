// Private X servers.
import { randomInt } from 'node:crypto';
import { existsSync, rmSync } from 'node:fs';
import { Child, output } from './process.mjs';

/** Far from the low numbers that people use, and from each other's when tests run side by side. */
export function freeDisplay() {
  for (;;) {
    const number = randomInt(200, 30_000);
    if (!existsSync(`/tmp/.X11-unix/X${number}`)) return `:${number}`;
  }
}

/** `wrapper` is a command line that runs the server. */
export async function startXServer(
  scope,
  program,
  flags,
  { display = freeDisplay(), wrapper = [] } = {},
) {
  const [command, ...args] = [...wrapper, program, display, ...flags];
  const child = new Child(scope, command, [
    ...args,
    '-displayfd',
    1,
    '-nolisten',
    'tcp',
    '-noreset',
  ]);
  await child.untilOutput(/^\d+\n/);

  /** Runs an X client to its end, and gives its output. */
  const tool = (name, ...words) => output(scope, name, words, { DISPLAY: display });

  /** Xvfb cannot grow beyond the size that it started with. */
  async function resize(width, height) {
    const mode = `${width}x${height}`;
    if (!(await tool('xrandr')).includes(`   ${mode} `)) {
      await tool('xrandr', '--newmode', mode, 0, width, 0, 0, 0, height, 0, 0, 0);
      await tool('xrandr', '--addmode', 'screen', mode);
    }
    await tool('xrandr', '--output', 'screen', '--mode', mode);
  }

  /** Unlike in an orderly exit, no window is destroyed first. */
  async function crash() {
    await child.stop('SIGKILL');
    rmSync(`/tmp/.X11-unix/X${display.slice(1)}`, { force: true });
  }
  const start = (name, ...words) => new Child(scope, name, words, { DISPLAY: display });
  return { display, child, pid: child.pid, tool, start, resize, crash };
}

export function startXvfb(scope, { size = '800x600', depth = 24, flags = [], ...rest } = {}) {
  return startXServer(scope, 'Xvfb', ['-screen', 0, `${size}x${depth}`, ...flags], rest);
}
