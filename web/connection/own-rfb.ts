/** noVNC, with Porthole's own encodings and messages. It extends inner methods of the pinned version. */
import RFB, { type RawChannel } from '@novnc/novnc';
import {
  ENCODING_CLIPBOARD_IMAGES,
  IMAGE_PIECE,
  type ImageListener,
  ImageReceiver,
} from './image-messages';
import {
  ENCODING_SHRINK_0,
  ENCODING_SMALL,
  ENCODING_TEXT,
  makeSmallDecoder,
  makeTextDecoder,
} from './own-decoders';

/** At any larger scale, exact text takes about as few bytes as a small JPEG. */
const MIN_SHRINK = 4;
const MAX_SHRINK = 16;

export class OwnRfb extends RFB {
  /** How many pixels of the device one pixel takes, for a picture of this size. */
  scaleFor: (width: number, height: number) => number = () => 1;
  #offeredShrink?: number;
  readonly #images: ImageReceiver;

  constructor(target: HTMLElement, channel: RawChannel, imageListener: ImageListener) {
    super(target, channel);
    this.#images = new ImageReceiver((bytes) => channel.send(bytes), imageListener);
    const resume = (): void => {
      if (this._rfbConnectionState === 'connected') this._handleMessage();
    };
    this._decoders[ENCODING_TEXT] = makeTextDecoder(resume);
    this._decoders[ENCODING_SMALL] = makeSmallDecoder(resume);
  }

  /** Tells the gateway if the picture is now shown much smaller, or no longer. */
  followScale(): void {
    if (this.#offeredShrink !== undefined && this.#offeredShrink !== this.#chooseShrink())
      this._sendEncodings();
  }

  #chooseShrink(): number {
    const factor = Math.floor(1 / this.scaleFor(this._fbWidth, this._fbHeight));
    return factor >= MIN_SHRINK ? Math.min(factor, MAX_SHRINK) : 0;
  }

  protected override _normalMsg(): boolean {
    if (this._FBU.rects > 0 || this._sock.rQpeek8() !== IMAGE_PIECE) return super._normalMsg();
    try {
      return this.#images.read(this._sock);
    } catch (error) {
      return this._fail(String(error));
    }
  }

  /** noVNC keeps its list in a local variable, so ours are added as it is written. */
  protected override _sendEncodings(): void {
    this.#offeredShrink = this.#chooseShrink();
    const own = [
      ENCODING_TEXT,
      ENCODING_CLIPBOARD_IMAGES,
      ...(this.#offeredShrink ? [ENCODING_SHRINK_0 + this.#offeredShrink] : []),
    ];
    const write = RFB.messages.clientEncodings;
    RFB.messages.clientEncodings = (sock, list) => write(sock, [...list, ...own]);
    try {
      super._sendEncodings();
    } finally {
      RFB.messages.clientEncodings = write;
    }
  }
}
