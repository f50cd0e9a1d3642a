/** Keeps the person's clipboard and the sandbox's in step, with no permission prompt. */
import type { Remote } from '../connection/rfb-client';
import type { Seat } from './input-access';

const MAX_BYTES = 8 << 20; // the gateway's limit

export class Clipboard {
  mayPaste = true;
  /** Copied in the sandbox, and not on the local clipboard yet. */
  #waiting = '';
  /** The driver's own copy is newer than the local clipboard, as that was last seen. */
  #isAhead = false;
  #lastLocal?: string;
  #lastCopied?: string;

  constructor(
    private readonly button: HTMLElement,
    private readonly seat: Seat,
  ) {
    button.addEventListener('click', () => void this.#copyByButton());
  }

  /** Why the text cannot be pasted, if so. */
  refusal(text: string): string | undefined {
    if (!this.mayPaste) return 'Pasting into this sandbox is turned off.';
    return new Blob([text]).size > MAX_BYTES
      ? 'That text is too long to paste: the limit is 8 MiB.'
      : undefined;
  }

  send(remote: Remote, text: string): void {
    this.#lastCopied = undefined;
    this.#isAhead = false;
    remote.setClipboard(text);
  }

  /**
   * Before a paste key, with the local clipboard's text. What was copied in the sandbox stays if it
   * is newer, or is the same text, which there may also be rich. In a terminal, Ctrl+C copies nothing. Returns whether to press the key.
   */
  offer(remote: Remote, text: string, isTerminals: boolean): boolean {
    const isStale =
      (isTerminals ? !!this.#waiting && this.#isAhead : this.#isAhead) &&
      text === (this.#lastLocal ?? text);
    this.#lastLocal = text;
    if (!text || isStale || text === this.#lastCopied) return true;
    const refusal = this.refusal(text);
    if (refusal) this.seat.tell(refusal);
    else this.send(remote, text);
    return !refusal || !this.mayPaste;
  }

  /** Its text may take a while to get here, and an image never does. */
  onCopyKey(): void {
    this.#isAhead = true;
  }

  /** The person may copy something else while they are away. */
  onLeave(): void {
    this.#isAhead = false;
  }

  /** The gateway wipes its clipboard then. */
  onNewDriver(): void {
    this.#lastCopied = undefined;
    this.#isAhead = false;
  }

  /** What the agent copies waits for the button: it must not plant text on someone's clipboard. */
  async onCopied(text: string): Promise<void> {
    this.#waiting = this.#lastCopied = text;
    this.#isAhead = this.seat.isDriving;
    if (this.seat.isDriving && (await write(text))) this.#onWritten(text);
    this.button.hidden = !this.#waiting;
  }

  forget(): void {
    this.#waiting = '';
    this.button.hidden = true;
    this.onNewDriver();
  }

  #onWritten(text: string): void {
    this.#lastLocal = text;
    if (text !== this.#waiting) return;
    this.#waiting = '';
    this.#isAhead = false;
    this.button.hidden = true;
  }

  async #copyByButton(): Promise<void> {
    const text = this.#waiting;
    const isWritten = writeByCommand(text) || (await write(text));
    if (isWritten) this.#onWritten(text);
    this.seat.tell(isWritten ? 'Copied.' : 'The browser does not allow copying here.');
  }
}

async function write(text: string): Promise<boolean> {
  try {
    await navigator.clipboard.writeText(text);
    return true;
  } catch {
    return false;
  }
}

/** The one way that also works without https, and in a frame that was granted nothing. */
function writeByCommand(text: string): boolean {
  const fill = (event: ClipboardEvent): void => {
    event.clipboardData?.setData('text/plain', text);
    event.preventDefault();
  };
  document.addEventListener('copy', fill, true);
  // eslint-disable-next-line @typescript-eslint/no-deprecated -- see above
  const isWritten = document.execCommand('copy');
  document.removeEventListener('copy', fill, true);
  return isWritten;
}
