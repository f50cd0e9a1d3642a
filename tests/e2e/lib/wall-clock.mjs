// A wall clock that a test can step, for one gateway, through libfaketime.
import { renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { RELEASE_BINARY } from './gateway.mjs';
import { temporaryFolder } from './process.mjs';

/** `options` are for startGateway. ASan would refuse to run under a preloaded library. */
export function steppableClock(scope, environment = {}) {
  const file = join(temporaryFolder(scope), 'offset');
  function setOffset(seconds) {
    writeFileSync(`${file}.new`, `${seconds < 0 ? '' : '+'}${seconds}\n`);
    renameSync(`${file}.new`, file);
  }
  setOffset(0);
  return {
    setOffset,
    options: {
      binary: RELEASE_BINARY,
      environment: {
        ...environment,
        LD_PRELOAD: '/usr/$LIB/faketime/libfaketimeMT.so.1',
        FAKETIME_TIMESTAMP_FILE: file,
        FAKETIME_NO_CACHE: '1',
        FAKETIME_DONT_FAKE_MONOTONIC: '1',
      },
    },
  };
}
