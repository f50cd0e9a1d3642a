// Links that a backend signs, made by an independent library.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { SignJWT } from 'jose';
import { temporaryFolder } from './process.mjs';

export const SECRET = 'a pass phrase with spaces, and ümlauts too';
export const inSeconds = (seconds) => Math.floor(Date.now() / 1000) + seconds;
export const claimsWith = (more) => ({
  aud: 'box',
  role: 'view',
  exp: inSeconds(600),
  jti: 'one',
  ...more,
});
export const sign = (more, { secret = SECRET, alg = 'HS256' } = {}) =>
  new SignJWT(claimsWith(more)).setProtectedHeader({ alg }).sign(Buffer.from(secret));

/** What a gateway needs to accept them, and where it then keeps the list of revoked links. */
export function signingSettings(t) {
  const folder = temporaryFolder(t);
  writeFileSync(join(folder, 'secret'), `${SECRET}\n`);
  return {
    flags: ['--name', 'box', '--link-secret-file', join(folder, 'secret')],
    environment: { XDG_STATE_HOME: folder },
    state: join(folder, 'porthole'),
    list: join(folder, 'porthole/revoked-box.json'),
  };
}
