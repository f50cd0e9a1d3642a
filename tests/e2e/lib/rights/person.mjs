// Someone with a link, on our page or in a stock viewer. They get no pixels until they ask.
import { openPage } from '../channel.mjs';
import { until } from '../process.mjs';
import { Viewer } from '../rfb.mjs';

export class Person {
  /** The RFB connection, while there is one. */
  viewer;
  /** The channel, unless the viewer is a stock one. */
  page;

  /** `encodings` are offered on top of a few that every viewer has. */
  constructor(scope, gateway, key, { isStock, encodings = [] }) {
    Object.assign(this, { scope, gateway, key, isStock });
    this.encodings = ['tight', 'desktopSize', 'fence', ...encodings];
  }

  /** Opens new sockets. A page that has been here before shows its resume token. */
  async connect() {
    const { scope, gateway, key } = this;
    if (this.isStock) {
      this.viewer = await Viewer.connect(scope, gateway.socketUrl(key), { manual: true });
    } else {
      const hello = this.page ? { resume: this.page.resume } : { key };
      this.page = await openPage(scope, gateway, hello, { manual: true });
      this.viewer = this.page.viewer;
    }
    this.viewer.setEncodings(this.encodings);
    await this.viewer.sync();
    return this;
  }

  /** Drops the RFB connection. A page keeps its channel. */
  async goAway() {
    await this.viewer.close();
    this.viewer = undefined;
  }

  /** Gives the RFB connection, which is a new one if they were away. */
  async comeBack() {
    if (!this.viewer) await this.connect();
    return this.viewer;
  }

  /** Gives the answer to `stats`, which shows that all that was said before has been handled. */
  async stats() {
    const { socket, say } = this.page;
    const messages = [];
    const listen = (data) => messages.push(JSON.parse(data));
    socket.on('message', listen);
    say('stats');
    const answer = await until('the stats', () => {
      if (socket.closure) throw new Error(`the channel closed: ${JSON.stringify(socket.closure)}`);
      return messages.find(({ type }) => type === 'stats');
    });
    socket.off('message', listen);
    return answer;
  }
}
