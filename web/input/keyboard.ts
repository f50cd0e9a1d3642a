/**
 * The keyboard, through a text field that is not seen: only a field gets pastes, an IME's text and
 * a phone's keyboard. Each key goes as a whole chord, so none can stay down when a release is lost,
 * as it is under Cmd on a Mac.
 */
import { CONTROL, NAMED, SHIFT, chordOf, keysymOf } from '../connection/keysyms';
import type { ClipboardSync } from './clipboard';
import type { InputAccess } from './input-access';

const IME_KEY_CODE = 229;
/** How long a paste key waits for its paste event. An empty clipboard may cause none. */
const PASTE_TIMEOUT_MS = 150;

const isShortcut = (chord: number[], letters: RegExp): boolean =>
  chord[0] === CONTROL &&
  chord.length <= 3 &&
  letters.test(String.fromCodePoint(Math.min(chord.at(-1) ?? 0, 0xff)));

const isPaste = (chord: number[]): boolean =>
  isShortcut(chord, /v/i) || (chord[0] === SHIFT && chord[1] === NAMED.Insert);

export class Keyboard {
  /**
   * Whether the person has clicked or typed here. Until then, Tab and shortcuts are the browser's.
   */
  isCapturing = false;
  /**
   * Whether a phone's keyboard is up. It rewrites what it has typed, so its text stays in the
   * field.
   */
  isOnScreen = false;
  /** The part of the field's text that the sandbox has been sent. */
  #sent = '';
  #awaitedPaste?: { chord: number[]; timer: number };

  constructor(
    private readonly field: HTMLTextAreaElement,
    private readonly access: InputAccess,
    private readonly clipboard: ClipboardSync,
    private readonly onLeave: () => void,
  ) {
    field.addEventListener('keydown', (event) => this.#onKeyDown(event));
    field.addEventListener('input', (event) => {
      if (!(event as InputEvent).isComposing) this.#sendText();
    });
    field.addEventListener('compositionstart', () => field.classList.add('composing'));
    field.addEventListener('compositionend', () => this.#sendText());
    field.addEventListener('paste', (event) => {
      event.preventDefault();
      this.#finishPaste(event.clipboardData?.getData('text/plain') ?? '');
    });
    field.addEventListener('blur', () => {
      this.flush();
      clipboard.onLeave();
      // Leaving for another window and coming back changes nothing.
      if (!field.matches(':focus') && document.hasFocus()) this.isCapturing = false;
    });
  }

  /** Takes the focus, after a click or a tap. Only the keyboard button brings up a phone's keys. */
  capture(isByTouch: boolean): void {
    this.flush();
    this.field.inputMode = isByTouch && !this.isOnScreen ? 'none' : 'text';
    this.field.focus({ preventScroll: true });
    this.isCapturing = true;
  }

  /**
   * Sends the paste or text that is still held back. Call it before the sandbox's caret may move.
   */
  flush(): void {
    if (this.#awaitedPaste) this.#finishPaste('');
    this.#sendText();
    if (this.#sent) this.field.value = this.#sent = '';
  }

  press(chord: number[]): void {
    this.flush();
    this.isCapturing = true;
    if (isShortcut(chord, /[cx]/i)) this.clipboard.onCopyKey();
    this.access.rfbOrExplain()?.pressChord(chord);
  }

  #onKeyDown(event: KeyboardEvent): void {
    // eslint-disable-next-line @typescript-eslint/no-deprecated -- Safari has no other sign of an IME's Enter
    const chord = event.isComposing || event.keyCode === IME_KEY_CODE ? null : chordOf(event);
    if (!chord) return;
    if (isPaste(chord)) {
      this.flush();
      this.#awaitedPaste = {
        chord,
        timer: window.setTimeout(() => this.#finishPaste(''), PASTE_TIMEOUT_MS),
      };
      return;
    }
    const isPlain = chord.slice(0, -1).every((modifier) => modifier === SHIFT);
    const isForBrowser = !isPlain || /^(Tab|Escape|F\d+)$/.test(event.key);
    const isCharacter = isPlain && !(event.key in NAMED) && !isForBrowser;
    if (
      (isForBrowser && !(this.isCapturing && this.access.rfbIfAllowed())) ||
      (isCharacter && this.isOnScreen)
    )
      return;

    event.preventDefault();
    event.stopPropagation(); // the host page's shortcuts are not meant
    if (event.key === 'Escape' && event.shiftKey) this.onLeave();
    else this.press(chord);
  }

  /** Sends the backspaces and characters that make the sandbox's text match the field's. */
  #sendText(): void {
    this.field.classList.remove('composing');
    if (this.field.value === this.#sent) return;
    const [before, now] = [Array.from(this.#sent), Array.from(this.field.value)];
    const changedAt = before.findIndex((character, i) => character !== now[i]);
    const kept = changedAt < 0 ? before.length : changedAt;
    const rfb = this.access.rfbOrExplain();
    // BackSpace takes what looks like one character, however many code points that is.
    for (let left = countGraphemes(before.slice(kept).join('')); left > 0; left--)
      rfb?.pressChord([NAMED.Backspace]);
    rfb?.type(now.slice(kept).join(''));
    this.isCapturing = true;
    if (this.isOnScreen && rfb) this.#sent = this.field.value;
    else this.field.value = this.#sent = '';
  }

  #finishPaste(text: string): void {
    const chord = this.#awaitedPaste?.chord ?? [CONTROL, keysymOf('v')];
    clearTimeout(this.#awaitedPaste?.timer);
    this.#awaitedPaste = undefined;
    this.flush();
    const rfb = this.access.rfbOrExplain();
    if (rfb && this.clipboard.syncBeforePaste(rfb, text, chord.includes(SHIFT))) this.press(chord);
  }
}

function countGraphemes(text: string): number {
  return text ? Array.from(new Intl.Segmenter().segment(text)).length : 0;
}
