/** Keeps the person's clipboard and the sandbox's in step, with no permission prompt. */
import { MAX_IMAGE_BYTES } from '../connection/image-messages';
import type { RemoteInput } from '../connection/remote-input';
import type { StreamState } from '../state/messages';
import { isSafePng, isSameImage, toPng } from './images';
import type { InputAccess } from './input-access';
import { type Clip, readPaste, write, writeByCommand } from './local-clipboard';

const MAX_TEXT_BYTES = 8 << 20; // the gateway's limit
/** How long what a copy key has copied may take to begin arriving. */
const COPY_ARRIVAL_MS = 3000;

const NOT_PASTED = {
  off: 'Pasting into this sandbox is turned off.',
  longText: 'That text is too long to paste: the limit is 8 MiB.',
  largeImage: 'That image is too large to paste: the limit is 16 MiB as a PNG.',
  badImage: 'Nothing was pasted: the browser cannot read that image.',
  noText: 'Nothing was pasted: only text can go to the sandbox, and your clipboard has none.',
  neither: 'Nothing was pasted: your clipboard has neither text nor an image.',
};
const LEFT_THERE = {
  not_text: 'What was copied is not text or a PNG image, so it can only be pasted in the sandbox.',
  too_long: 'What was copied is over 8 MiB, so it can only be pasted in the sandbox.',
  image_too_large: 'The copied image is over 16 MiB, so it can only be pasted in the sandbox.',
  bad_image:
    'The copied image is damaged or over 67 megapixels, so it can only be pasted in the sandbox.',
};

export class ClipboardSync {
  /** What was copied in the sandbox, and is not on the local clipboard yet. */
  #pending?: Clip;
  /** The image that was copied there last, while it is still arriving or if it was unfit. */
  #awaited?: Promise<Blob>;
  /** Whether the driver has copied in the sandbox since the local clipboard was last read. */
  #isSandboxNewer = false;
  #copyKeyAt = 0;
  /** The local clipboard's text, or the size of its image, which a paste tells at once. */
  #lastLocal?: string | number;
  #lastCopied?: Clip;
  #copyLeft: StreamState['copy_left'];

  constructor(
    private readonly button: HTMLElement,
    private readonly access: InputAccess,
  ) {
    button.addEventListener('click', () => void this.#copyByButton());
  }

  /** Why this cannot be pasted, or undefined if it can. Null is neither text nor an image. */
  refusal(clip: Clip | null): string | undefined {
    if (!this.access.mayPaste) return NOT_PASTED.off;
    if (typeof clip === 'string')
      return new Blob([clip]).size > MAX_TEXT_BYTES ? NOT_PASTED.longText : undefined;
    if (!this.access.carriesImages) return NOT_PASTED.noText;
    if (!clip) return NOT_PASTED.neither;
    return clip.size > MAX_IMAGE_BYTES ? NOT_PASTED.largeImage : undefined;
  }

  /** Puts the text on the sandbox's clipboard. */
  send(input: RemoteInput, text: string): void {
    this.#onReplaced();
    input.setClipboard(text);
  }

  /**
   * Sends the local clipboard's text to the sandbox ahead of a paste key, and returns whether to
   * press that key, or else the image to paste with it. The sandbox keeps its own copy if that is
   * newer, or is the same, since it may be richer. For a terminal's paste, only a copy that is known
   * of counts as newer, since Ctrl+C copies nothing in a terminal. After a refusal the key is not
   * pressed, or it would paste something older.
   */
  syncBeforePaste(
    input: RemoteInput,
    data: DataTransfer | null,
    isTerminalPaste: boolean,
  ): boolean | Blob {
    const clip = readPaste(data);
    const local = clip instanceof Blob ? clip.size : (clip ?? '');
    const hasArrived = !!(this.#pending ?? this.#awaited ?? this.#copyLeft);
    // A screenshot can be taken without leaving the view, after a copy key that copied nothing.
    const mayBeNew =
      clip instanceof Blob && !hasArrived && performance.now() - this.#copyKeyAt > COPY_ARRIVAL_MS;
    const isSame = this.#lastLocal === undefined ? !mayBeNew : local === this.#lastLocal;
    const isStale = this.#isSandboxNewer && (hasArrived || !isTerminalPaste) && isSame;
    this.#lastLocal = local;
    if (isStale || clip === this.#lastCopied || clip === '') return true;
    const refusal = this.refusal(clip);
    if (refusal) {
      this.access.showNotice(refusal);
      return !this.access.mayPaste;
    }
    if (clip instanceof Blob) return clip;
    if (clip) this.send(input, clip);
    return true;
  }

  /**
   * Gives a pasted image as the PNG file to send, or null if it is the sandbox's own copy. Tells the
   * person and rejects if it cannot be sent.
   */
  async readImage(image: Blob): Promise<Uint8Array | null> {
    const copied = this.#lastCopied;
    let refusal;
    try {
      const png = await toPng(image);
      if (copied instanceof Blob && (await isSameImage(png, copied))) return null;
      refusal = this.refusal(png);
      if (!refusal) {
        const bytes = new Uint8Array(await png.arrayBuffer());
        this.#onReplaced();
        return bytes;
      }
    } catch {
      refusal = NOT_PASTED.badImage;
    }
    this.access.showNotice(refusal);
    throw new Error(refusal);
  }

  /** Follows the gateway's word on whether the sandbox's latest copy had to stay there. */
  update(copyLeft: StreamState['copy_left']): void {
    if (copyLeft === this.#copyLeft) return;
    this.#copyLeft = copyLeft;
    if (!copyLeft) return;
    const wasOffered = !this.button.hidden;
    this.forget();
    this.#isSandboxNewer = this.access.isDriving;
    if (this.access.isDriving || wasOffered) this.access.showNotice(LEFT_THERE[copyLeft]);
  }

  /** Notes a copy or cut key. What it copies may be slow to arrive, or never do so. */
  onCopyKey(): void {
    this.#copyKeyAt = performance.now();
    this.#isSandboxNewer = true;
  }

  /** Notes that the focus has left the view. The person may copy something newer elsewhere. */
  onLeave(): void {
    // What could not be carried stays the newer one for as long as the local clipboard is the same.
    this.#isSandboxNewer &&= !!(this.#awaited ?? this.#copyLeft) && this.#lastLocal !== undefined;
  }

  /**
   * Forgets what the sandbox's clipboard held, since the gateway wipes it when the driver changes.
   */
  onNewDriver(): void {
    this.#lastCopied = undefined;
    this.#isSandboxNewer = false;
  }

  /**
   * Takes text that was copied in the sandbox. The driver's own copy goes to the local clipboard.
   * Any other waits for the button, so that the agent cannot plant text on someone's clipboard.
   */
  async onCopied(text: string): Promise<void> {
    this.#awaited = undefined;
    this.#lastCopied = text;
    this.#isSandboxNewer = this.access.isDriving;
    await this.#offer(text, this.access.isDriving);
  }

  /** Does the same for an image, which is the driver's own if they drove when it began to arrive. */
  async onImageCopied(arriving: Promise<Blob>): Promise<void> {
    const isOwn = this.access.isDriving;
    this.forget();
    this.#awaited = arriving;
    this.#isSandboxNewer = isOwn;
    const png = await arriving;
    const isSafe = await isSafePng(png);
    if (this.#awaited !== arriving) return;
    if (isSafe) {
      this.#awaited = undefined;
      if (isOwn === this.access.isDriving) this.#lastCopied = png;
      await this.#offer(png, isOwn);
    } else if (isOwn) {
      this.access.showNotice(LEFT_THERE.bad_image);
    }
  }

  /** Drops what waits for the button or is still arriving, and hides the button. */
  forget(): void {
    this.#pending = this.#awaited = undefined;
    this.button.hidden = true;
    this.onNewDriver();
  }

  /** Notes that the sandbox's clipboard now gets what the local one has. */
  #onReplaced(): void {
    this.#lastCopied = this.#awaited = undefined;
    this.#isSandboxNewer = false;
  }

  async #offer(clip: Clip, isOwn: boolean): Promise<void> {
    this.#pending = clip || undefined;
    if (isOwn && (await write(clip))) {
      this.#onWritten(clip);
      // An image may take seconds to arrive.
      if (clip instanceof Blob) this.access.showNotice('The image is on your clipboard.');
    }
    this.button.hidden = !this.#pending;
  }

  #onWritten(clip: Clip): void {
    this.#lastLocal = typeof clip === 'string' ? clip : undefined; // the browser encodes it anew
    if (clip !== (this.#pending ?? '')) return;
    this.#pending = undefined;
    this.#isSandboxNewer = false;
    this.button.hidden = true;
  }

  async #copyByButton(): Promise<void> {
    const clip = this.#pending ?? '';
    const isText = typeof clip === 'string';
    const isWritten = (isText && writeByCommand(clip)) || (await write(clip));
    if (isWritten) this.#onWritten(clip);
    const failure =
      isText || isSecureContext
        ? 'The browser does not allow copying here.'
        : 'The browser copies an image only from a page on https.';
    this.access.showNotice(isWritten ? 'Copied.' : failure);
  }
}
