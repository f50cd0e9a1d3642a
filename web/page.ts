/** The gateway's own page: the stream, as large as the window allows. */
import RFB from '@novnc/novnc';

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

function socketUrl(): URL {
  const url = new URL('websockify', location.href); // relative, to keep a proxy's prefix
  url.protocol = url.protocol.replace('http', 'ws');
  const key = parameter('key') ?? parameter('password');
  if (key) url.searchParams.set('key', key);
  return url;
}

const status = element('status');
const socket = new WebSocket(socketUrl(), 'binary');
const rfb = new RFB(element('screen'), socket);
rfb.background = 'transparent';
rfb.scaleViewport = parameter('resize') !== 'off';
rfb.viewOnly = ['true', '1'].includes(parameter('view_only') ?? '');

let wasLive = false;
rfb.addEventListener('connect', () => {
  wasLive = true;
  status.textContent = '';
  if (window.top === window) rfb.focus();
});
socket.addEventListener('close', ({ reason }) => {
  status.textContent = wasLive
    ? `Disconnected: ${reason || 'the connection was lost'}.`
    : 'Could not connect. The link may be wrong, or the stream may have ended.';
});
addEventListener('hashchange', () => {
  location.reload();
});
