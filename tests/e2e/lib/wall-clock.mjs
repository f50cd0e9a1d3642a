// A wall clock that a test can step, for one gateway, through tests/tools/step_clock.c.
import { renameSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { RELEASE_BINARY } from './gateway.mjs';
import { temporaryFolder } from './process.mjs';

/** `options` are for startGateway. ASan would refuse to run under a preloaded library. */
export function steppableClock(scope, environment = {}) {
  const file = join(temporaryFolder(scope), 'offset');
  function setOffset(seconds) {
    writeFileSync(`${file}.new`, String(seconds));
    renameSync(`${file}.new`, file);
  }
  setOffset(0);
  const preload = { LD_PRELOAD: resolve('build/tests/step_clock.so'), CLOCK_OFFSET_FILE: file };
  return {
    setOffset,
    options: { binary: RELEASE_BINARY, environment: { ...environment, ...preload } },
  };
}
