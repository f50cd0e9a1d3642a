// The page's side of /channel.
import { until } from './process.mjs';
import { Viewer, openSocket } from './rfb.mjs';

/** Sends the first message, and resolves once it has been answered or the socket has closed. */
export async function openChannel(scope, gateway, hello) {
  const socket = await openSocket(scope, `ws://127.0.0.1:${gateway.port}/channel`);
  const messages = [];
  socket.on('message', (data) => messages.push(JSON.parse(data)));
  socket.send(typeof hello === 'string' ? hello : JSON.stringify(hello));
  await until('an answer', () => messages.length > 0 || socket.closure);
  return {
    socket,
    ...messages[0],
    state: () => messages.findLast(({ type }) => type === 'state'),
    socketUrl: `${gateway.socketUrl(null)}?ticket=${messages[0]?.ticket}`,
  };
}

/** A channel and its RFB connection, as our page has them. */
export async function openPage(scope, gateway, hello, viewerOptions) {
  const channel = await openChannel(scope, gateway, hello);
  return {
    ...channel,
    viewer: await Viewer.connect(scope, channel.socketUrl, viewerOptions),
    say: (type, fields) => channel.socket.send(JSON.stringify({ type, ...fields })),
  };
}
