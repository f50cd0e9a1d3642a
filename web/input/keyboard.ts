/**
 * The keyboard, through a text field that is not seen: only a field gets pastes, an IME's text and
 * a phone's keyboard. A key stays down in the sandbox until it is released here, or the field loses
 * the focus. Where no release will be reported, as under Cmd on a Mac, it goes as a whole press.
 */
import { CONTROL, NAMED, SHIFT, chordOf, keysymOf, modifiersAfter } from '../connection/keysyms';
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
  #awaitedPaste?: { chord: number[]; isRepeat: boolean; timer: number };

  constructor(
    private readonly field: HTMLTextAreaElement,
    private readonly access: InputAccess,
    private readonly clipboard: ClipboardSync,
    private readonly onLeave: () => void,
  ) {
    field.addEventListener('keydown', (event) => this.#onKeyDown(event));
    field.addEventListener('keyup', (event) => this.#onKeyUp(event));
    field.addEventListener('input', (event) => {
      if (!(event as InputEvent).isComposing) this.#sendText();
    });
    field.addEventListener('compositionstart', () => field.classList.add('composing'));
    field.addEventListener('compositionend', () => this.#sendText());
    field.addEventListener('paste', (event) => {
      event.preventDefault();
      this.#finishPaste(event.clipboardData);
    });
    field.addEventListener('blur', () => {
      this.flush();
      access.held.releaseKeys();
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
    if (this.#awaitedPaste) this.#finishPaste(null);
    this.#sendText();
    if (this.#sent) this.field.value = this.#sent = '';
  }

  /** Presses a chord. With the `code` of its key, it stays down until that key is released. */
  press(chord: number[], code?: string): void {
    this.flush();
    this.isCapturing = true;
    if (isShortcut(chord, /[cx]/i)) this.clipboard.onCopyKey();
    const input = this.access.inputOrExplain();
    if (code) input?.holdKey(code, chord);
    else input?.pressChord(chord);
  }

  /**
   * Shift and Ctrl go down by themselves, but do not take the turn. Alt and Super wait for a key:
   * Alt+Tab to another window would leave a lone Alt, which opens a program's menu.
   */
  #onModifier(event: KeyboardEvent): void {
    const modifiers = modifiersAfter(event);
    if (this.isCapturing && this.access.isDriving && !event.altKey && !event.metaKey)
      this.access.inputIfAllowed()?.setModifiers(modifiers);
  }

  #onKeyUp(event: KeyboardEvent): void {
    const { held } = this.access;
    if (held.isHeld(event.code)) event.stopPropagation();
    if (event.key === 'Meta') held.releaseKeys();
    held.releaseKey(event.code);
    held.keepModifiers(modifiersAfter(event));
  }

  #onKeyDown(event: KeyboardEvent): void {
    if (event.key === 'Shift' || event.key === 'Control') return this.#onModifier(event);
    // eslint-disable-next-line @typescript-eslint/no-deprecated -- Safari has no other sign of an IME's Enter
    const chord = event.isComposing || event.keyCode === IME_KEY_CODE ? null : chordOf(event);
    if (!chord) return;
    if (isPaste(chord)) {
      this.flush();
      this.#awaitedPaste = {
        chord,
        isRepeat: event.repeat,
        timer: window.setTimeout(() => this.#finishPaste(null), PASTE_TIMEOUT_MS),
      };
      return;
    }
    const isLeaving = event.key === 'Escape' && event.shiftKey;
    const isPlain = chord.slice(0, -1).every((modifier) => modifier === SHIFT);
    const isForBrowser = !isPlain || /^(Tab|Escape|F\d+)$/.test(event.key);
    const isCharacter = isPlain && !(event.key in NAMED) && !isForBrowser;
    if (
      (isForBrowser && !isLeaving && !(this.isCapturing && this.access.inputIfAllowed())) ||
      (isCharacter && this.isOnScreen)
    )
      return;

    event.preventDefault();
    event.stopPropagation(); // the host page's shortcuts are not meant
    const code = event.metaKey ? undefined : event.code;
    if (isLeaving) this.onLeave();
    else if (!event.repeat || this.#mayRepeat(code)) this.press(chord, code);
  }

  /** A key repeats only where its press went, and only while the person can see what it does. */
  #mayRepeat(code?: string): boolean {
    if (this.access.isWaiting) return false;
    return code ? this.access.held.isHeld(code) : this.access.isDriving;
  }

  /** Sends the backspaces and characters that make the sandbox's text match the field's. */
  #sendText(): void {
    this.field.classList.remove('composing');
    if (this.field.value === this.#sent) return;
    const [before, now] = [Array.from(this.#sent), Array.from(this.field.value)];
    const changedAt = before.findIndex((character, i) => character !== now[i]);
    const kept = changedAt < 0 ? before.length : changedAt;
    const input = this.access.inputOrExplain();
    // BackSpace takes what looks like one character, however many code points that is.
    for (let left = countGraphemes(before.slice(kept).join('')); left > 0; left--)
      input?.pressChord([NAMED.Backspace]);
    input?.type(now.slice(kept).join(''));
    this.isCapturing = true;
    if (this.isOnScreen && input) this.#sent = this.field.value;
    else this.field.value = this.#sent = '';
  }

  #finishPaste(data: DataTransfer | null): void {
    const { chord = [CONTROL, keysymOf('v')], isRepeat = false } = this.#awaitedPaste ?? {};
    clearTimeout(this.#awaitedPaste?.timer);
    this.#awaitedPaste = undefined;
    this.flush();
    const input = this.access.inputOrExplain();
    if (!input) return;
    const next = this.clipboard.syncBeforePaste(input, data, chord.includes(SHIFT));
    if (next === true) this.press(chord);
    // A held key would send the image many times a second.
    else if (next && !isRepeat) {
      this.isCapturing = true;
      input.pasteImage(this.clipboard.readImage(next), chord);
    }
  }
}

function countGraphemes(text: string): number {
  return text ? Array.from(new Intl.Segmenter().segment(text)).length : 0;
}
