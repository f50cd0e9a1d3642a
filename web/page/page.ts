/** The gateway's own page: a host for the element, as large as the window. */
import { parameter } from '../connection/link';
import type { PortholeView } from '../porthole-view';
import { SETTINGS, openBridge } from './bridge';
import { takeKey } from './key';

function openLink(view: PortholeView): void {
  const key = takeKey();
  const url = new URL(location.href);
  for (const name of SETTINGS) {
    const value = parameter(url, name);
    if (value === null) view.removeAttribute(name);
    else view.setAttribute(name, value);
  }
  if (key) url.hash += `&${new URLSearchParams({ key }).toString()}`;
  view.src = url.href;
}

const view = document.querySelector('porthole-view') as PortholeView;
openLink(view);
addEventListener('hashchange', () => openLink(view));

let shownTitle = document.title;
view.addEventListener('streamchange', ({ detail: { title } }) => {
  // Only the end of the title is replaced: the element may have put an alert before it.
  const next = title ? `${title.replace(/\s+/g, ' ').trim()} · Porthole` : 'Porthole';
  document.title = document.title.slice(0, -shownTitle.length) + next;
  shownTitle = next;
});

if (window.parent !== window) {
  openBridge(view);
} else {
  // Outside a frame there is nothing else to type into, so the view takes the focus. It does not
  // on a phone, whose keyboard would come up.
  view.addEventListener('statechange', ({ detail: { state } }) => {
    const isFree = document.activeElement === document.body;
    const takesKeys = view.canControl && view.takeover === 'click';
    if (state === 'live' && isFree && takesKeys && !matchMedia('(pointer: coarse)').matches)
      view.focus();
  });
}
