/** Pasting, typing and showing the keyboard for the host page. Each throws if input is refused. */
import { CONTROL, keysymOf } from '../connection/keysyms';
import type { RemoteInput } from '../connection/remote-input';
import type { ClipboardSync } from '../input/clipboard';
import type { InputAccess } from '../input/input-access';
import type { Keyboard } from '../input/keyboard';
import { refusalError } from './refusal';
import type { Trays } from './trays';

export class TextCommands {
  constructor(
    private readonly access: InputAccess,
    private readonly keyboard: Keyboard,
    private readonly clipboard: ClipboardSync,
    private readonly trays: Trays,
  ) {}

  paste(text: string): void {
    const input = this.#prepareForInput();
    const refusal = this.clipboard.refusal(text);
    if (refusal) throw refusalError(refusal);
    if (!text) return;
    this.clipboard.send(input, text);
    input.pressChord([CONTROL, keysymOf('v')]);
  }

  type(text: string): void {
    this.#prepareForInput().type(text);
  }

  showKeyboard(): void {
    this.#prepareForInput();
    this.trays.open('keys');
  }

  /** Sends what the person has typed so far, and returns the sandbox's input. Throws if it may not. */
  #prepareForInput(): RemoteInput {
    const input = this.access.inputIfAllowed();
    if (!input || this.access.isWaiting) throw refusalError(this.access.refusal);
    this.keyboard.flush();
    return input;
  }
}
