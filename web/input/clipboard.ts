/** Keeps the person's clipboard and the sandbox's in step, with no permission prompt. */
import type { RemoteInput } from '../connection/remote-input';
import type { StreamState } from '../state/messages';
import type { InputAccess } from './input-access';

const MAX_BYTES = 8 << 20; // the gateway's limit

const NOT_TEXT_HERE =
  'Nothing was pasted: only text can go to the sandbox, and your clipboard has none.';
const LEFT_THERE = {
  not_text: 'What was copied is not text, so it can only be pasted in the sandbox.',
  too_long: 'What was copied is over 8 MiB, so it can only be pasted in the sandbox.',
};

export class ClipboardSync {
  /** Text that was copied in the sandbox, and is not on the local clipboard yet. */
  #pendingText = '';
  /** Whether the driver has copied in the sandbox since the local clipboard was last read. */
  #isSandboxNewer = false;
  #lastLocal?: string;
  #lastCopied?: string;
  #copyLeft: StreamState['copy_left'];

  constructor(
    private readonly button: HTMLElement,
    private readonly access: InputAccess,
  ) {
    button.addEventListener('click', () => void this.#copyByButton());
  }

  /** Why the text cannot be pasted, or undefined if it can. */
  refusal(text: string): string | undefined {
    if (!this.access.mayPaste) return 'Pasting into this sandbox is turned off.';
    return new Blob([text]).size > MAX_BYTES
      ? 'That text is too long to paste: the limit is 8 MiB.'
      : undefined;
  }

  /** Puts the text on the sandbox's clipboard. */
  send(input: RemoteInput, text: string): void {
    this.#lastCopied = undefined;
    this.#isSandboxNewer = false;
    input.setClipboard(text);
  }

  /**
   * Sends the local clipboard's text to the sandbox ahead of a paste key, and returns whether to
   * press that key. The sandbox keeps its own text if that is newer, or is the same, since its copy
   * may be rich text. For a terminal's paste, only a copy that is known of counts as newer, since
   * Ctrl+C copies nothing in a terminal. An image is refused, or the key would paste older text.
   */
  syncBeforePaste(
    input: RemoteInput,
    data: DataTransfer | null,
    isTerminalPaste: boolean,
  ): boolean {
    const text = data?.getData('text/plain') ?? '';
    const hasArrived = !!this.#pendingText || !!this.#copyLeft;
    const isStale =
      this.#isSandboxNewer &&
      (hasArrived || !isTerminalPaste) &&
      text === (this.#lastLocal ?? text);
    this.#lastLocal = text;
    const isOther = !text && !!data?.types.some((type) => type !== 'text/plain');
    if (isStale || text === this.#lastCopied || !(text || isOther)) return true;
    const refusal = this.refusal(text) ?? (isOther ? NOT_TEXT_HERE : undefined);
    if (refusal) this.access.showNotice(refusal);
    else this.send(input, text);
    return !refusal || !this.access.mayPaste;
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

  /** Notes a copy or cut key. The copied text may be slow to arrive, and an image never does. */
  onCopyKey(): void {
    this.#isSandboxNewer = true;
  }

  /** Notes that the focus has left the view. The person may copy something newer elsewhere. */
  onLeave(): void {
    // What could not be carried stays the newer one for as long as the local text is the same.
    this.#isSandboxNewer &&= !!this.#copyLeft && this.#lastLocal !== undefined;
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
    this.#pendingText = this.#lastCopied = text;
    this.#isSandboxNewer = this.access.isDriving;
    if (this.access.isDriving && (await write(text))) this.#onWritten(text);
    this.button.hidden = !this.#pendingText;
  }

  /** Drops the text that waits for the button, and hides the button. */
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

/** Copies with execCommand, which also works without https and in a frame with no permissions. */
function writeByCommand(text: string): boolean {
  const fill = (event: ClipboardEvent): void => {
    event.clipboardData?.setData('text/plain', text);
    event.preventDefault();
  };
  document.addEventListener('copy', fill, true);
  // eslint-disable-next-line @typescript-eslint/no-deprecated -- nothing else works without https
  const isWritten = document.execCommand('copy');
  document.removeEventListener('copy', fill, true);
  return isWritten;
}
