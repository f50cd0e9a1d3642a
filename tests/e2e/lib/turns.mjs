// Private turns, for tests of what happens during one.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { MARKER, findColour } from './desks.mjs';
import { temporaryFolder, until } from './process.mjs';

export const LOCKED = [423, 'human_in_control'];
export const PADLOCK = 0x8b95a3;

export const untilColour = (viewer, colour) =>
  until(`colour ${colour.toString(16)}`, () => findColour(viewer.picture(), colour));

export const showSecret = (painter) => painter.open(1, [100, 100, 200, 200], 'flat', MARKER);

/** Asks for a person, whom the viewer's click makes the driver. Gives the request. */
export async function beginPrivateTurn(gateway, viewer, fields) {
  const request = await gateway.api('POST', '/control/requests', { reason: 'Sign in', ...fields });
  viewer.click(5, 5);
  await gateway.untilControl({ private: true });
  return request;
}

/** The flags that give a gateway this key as its fixed control key. */
export function fixedKeyFlags(scope, key) {
  const file = join(temporaryFolder(scope), 'key');
  writeFileSync(file, key);
  return ['--control-key-file', file];
}
