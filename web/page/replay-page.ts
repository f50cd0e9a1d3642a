/** The page of a recording's link: a host for `<porthole-replay>`, as large as the window. */
import { parameter } from '../connection/link';
import type { PortholeReplay } from '../porthole-replay';
import { takeKey } from './key';

const SETTINGS = ['theme', 'autoplay', 'skip-idle', 'actions'];

function openLink(replay: PortholeReplay): void {
  const key = takeKey();
  const url = new URL(location.href);
  for (const name of SETTINGS) {
    const value = parameter(url, name);
    if (value === null) replay.removeAttribute(name);
    else replay.setAttribute(name, value);
  }
  const start = Number(parameter(url, 't'));
  url.hash = key ? new URLSearchParams({ key }).toString() : '';
  replay.src = url.href;
  if (start > 0 && Number.isFinite(start)) replay.currentTime = start;
}

const replay = document.querySelector('porthole-replay') as PortholeReplay;
openLink(replay);
addEventListener('hashchange', () => openLink(replay));
replay.addEventListener('statechange', () => {
  document.title = `${replay.recording?.label ?? 'Replay'} · Porthole`;
});
// Outside a frame there is nothing else for the keys to operate.
if (window.parent === window) replay.focus();
