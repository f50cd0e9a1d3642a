/** Keeps the person's clipboard and the sandbox's in step, with no permission prompt. */
import type { RfbClient } from '../connection/rfb-client';
import type { InputAccess } from './input-access';

const MAX_BYTES = 8 << 20; // the gateway's limit

export class ClipboardSync {
  /** Copied in the sandbox, and not on the local clipboard yet. */
  #pendingText = '';
  /** The driver's own copy is newer than the local clipboard, as that was last seen. */
  #isSandboxNewer = false;
  #lastLocal?: string;
  #lastCopied?: string;

  constructor(
    private readonly button: HTMLElement,
    private readonly access: InputAccess,
  ) {
    button.addEventListener('click', () => void this.#copyByButton());
  }

  /** Why the text cannot be pasted, if so. */
  refusal(text: string): string | undefined {
    if (!this.access.mayPaste) return 'Pasting into this sandbox is turned off.';
    return new Blob([text]).size > MAX_BYTES
      ? 'That text is too long to paste: the limit is 8 MiB.'
      : undefined;
  }

  send(rfb: RfbClient, text: string): void {
    this.#lastCopied = undefined;
    this.#isSandboxNewer = false;
    rfb.setClipboard(text);
  }

  /**
   * Before a paste key, with the local clipboard's text. What was copied in the sandbox stays if it
   * is newer, or is the same text, which there may also be rich. In a terminal, Ctrl+C copies nothing. Returns whether to press the key.
   */
  syncBeforePaste(rfb: RfbClient, text: string, isTerminalPaste: boolean): boolean {
    const isStale =
      (isTerminalPaste ? !!this.#pendingText && this.#isSandboxNewer : this.#isSandboxNewer) &&
      text === (this.#lastLocal ?? text);
    this.#lastLocal = text;
    if (!text || isStale || text === this.#lastCopied) return true;
    const refusal = this.refusal(text);
    if (refusal) this.access.showNotice(refusal);
    else this.send(rfb, text);
    return !refusal || !this.access.mayPaste;
  }

  /** Its text may take a while to get here, and an image never does. */
  onCopyKey(): void {
    this.#isSandboxNewer = true;
  }

  /** The person may copy something else while they are away. */
  onLeave(): void {
    this.#isSandboxNewer = false;
  }

  /** The gateway wipes its clipboard then. */
  onNewDriver(): void {
    this.#lastCopied = undefined;
    this.#isSandboxNewer = false;
  }

  /** What the agent copies waits for the button: it must not plant text on someone's clipboard. */
  async onCopied(text: string): Promise<void> {
    this.#pendingText = this.#lastCopied = text;
    this.#isSandboxNewer = this.access.isDriving;
    if (this.access.isDriving && (await write(text))) this.#onWritten(text);
    this.button.hidden = !this.#pendingText;
  }

  forget(): void {
    this.#pendingText = '';
    this.button.hidden = true;
    this.onNewDriver();
  }

  #onWritten(text: string): void {
    this.#lastLocal = text;
    if (text !== this.#pendingText) return;
    this.#pendingText = '';
    this.#isSandboxNewer = false;
    this.button.hidden = true;
  }

  async #copyByButton(): Promise<void> {
    const text = this.#pendingText;
    const isWritten = writeByCommand(text) || (await write(text));
    if (isWritten) this.#onWritten(text);
    this.access.showNotice(isWritten ? 'Copied.' : 'The browser does not allow copying here.');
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
