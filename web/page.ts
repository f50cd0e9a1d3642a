/** The gateway's own page: the stream, as large as the window allows. */
import RFB from '@novnc/novnc';
import { Session, type StreamState } from './session';

const CLOSURES: Record<number, string> = {
  1001: 'The gateway has stopped.',
  4001: 'This link has been revoked.',
  4002: 'This link has expired.',
  4003: 'The stream has ended.',
  4004: 'The window has closed.',
  4005: 'The display has gone away.',
  4007: 'You have been removed from this stream.',
  4008: 'This link is wrong, or no longer valid.',
  4009: 'This link is now open somewhere else.',
};

function element(id: string): HTMLElement {
  const found = document.getElementById(id);
  if (!found) throw new Error(`the page has no #${id}`);
  return found;
}

/** From the fragment, which no server sees, or else from the query. */
function parameter(name: string): string | null {
  return (
    new URLSearchParams(location.hash.slice(1)).get(name) ??
    new URLSearchParams(location.search).get(name)
  );
}

function describe(state: StreamState): string {
  if (state.curtain) return 'This link is for a window that is not being streamed now.';
  return state.minimised ? 'The window is minimised, so the picture stands still.' : '';
}

const status = element('status');

new Session(location.href, parameter('key') ?? parameter('password'), {
  onSocket(socket, role) {
    const rfb = new RFB(element('screen'), socket);
    rfb.background = 'transparent';
    rfb.scaleViewport = parameter('resize') !== 'off';
    rfb.viewOnly = role !== 'control' || ['true', '1'].includes(parameter('view_only') ?? '');
    rfb.addEventListener('connect', () => {
      if (window.top === window) rfb.focus();
    });
  },
  onState(state) {
    status.textContent = describe(state);
  },
  onClosed(code, reason, willRetry) {
    const cause = CLOSURES[code] ?? `Not connected${reason ? `: ${reason}` : ''}.`;
    status.textContent = willRetry ? `${cause} Trying again…` : cause;
  },
}).connect();

addEventListener('hashchange', () => {
  location.reload();
});
