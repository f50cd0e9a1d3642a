/** From the browser's text and keys to X's keysyms. */

export const SHIFT = 0xffe1;
export const CONTROL = 0xffe3;
const ALT = 0xffe9;
const SUPER = 0xffeb;
const F1 = 0xffbe;
const UNICODE = 0x1000000;

/** The keysyms of keys that type no character, by KeyboardEvent.key. */
export const NAMED = {
  Backspace: 0xff08,
  Tab: 0xff09,
  Enter: 0xff0d,
  Pause: 0xff13,
  Escape: 0xff1b,
  Home: 0xff50,
  ArrowLeft: 0xff51,
  ArrowUp: 0xff52,
  ArrowRight: 0xff53,
  ArrowDown: 0xff54,
  PageUp: 0xff55,
  PageDown: 0xff56,
  End: 0xff57,
  PrintScreen: 0xff61,
  Insert: 0xff63,
  ContextMenu: 0xff67,
  Delete: 0xffff,
};

const IS_APPLE = /Macintosh|iPhone|iPad/.test(navigator.userAgent);

export function namedKeysym(name: string): number | undefined {
  const functionKey = /^F(\d\d?)$/.exec(name);
  return functionKey ? F1 + Number(functionKey[1]) - 1 : (NAMED as Record<string, number>)[name];
}

export function keysymOf(character: string): number {
  if (character === '\n') return NAMED.Enter;
  if (character === '\t') return NAMED.Tab;
  const code = character.codePointAt(0) ?? 0;
  return code < 0x100 ? code : UNICODE + code;
}

export function keysymsOf(text: string): number[] {
  return Array.from(text.replace(/\r\n?/g, '\n'), keysymOf);
}

/** The keysyms of the modifiers that are down. A Mac's Cmd acts as Ctrl. */
export function modifiersOf(event: KeyboardEvent | MouseEvent): number[] {
  return [
    event.ctrlKey || (IS_APPLE && event.metaKey) ? CONTROL : 0,
    event.altKey ? ALT : 0,
    event.metaKey && !IS_APPLE ? SUPER : 0,
    event.shiftKey ? SHIFT : 0,
  ].filter(Boolean);
}

const MODIFIER_KEYS: Record<string, number> = {
  Shift: SHIFT,
  Control: CONTROL,
  Alt: ALT,
  Meta: IS_APPLE ? CONTROL : SUPER,
};

/** The modifiers that are down after a key's event. WebKitGTK reports those from before it. */
export function modifiersAfter(event: KeyboardEvent): number[] {
  const own = MODIFIER_KEYS[event.key];
  const others = modifiersOf(event).filter((each) => each !== own);
  return own && event.type === 'keydown' ? [...others, own] : others;
}

/** The character of a shortcut. A letter is Latin on any layout, and ignores Caps Lock. */
function shortcutCharacter({ key, code, shiftKey }: KeyboardEvent): string {
  const latin = key > '\x7f' ? (/^Key(.)$/.exec(code)?.[1] ?? key) : key;
  if (!/[a-z]/i.test(latin)) return latin;
  return shiftKey ? latin.toUpperCase() : latin.toLowerCase();
}

/**
 * The keysyms of a key press: the modifiers, and then the key. Returns null for a modifier alone, a
 * dead key, and an IME's keys.
 */
export function chordOf(event: KeyboardEvent): number[] | null {
  const modifiers = modifiersOf(event);
  const isOption = IS_APPLE && event.altKey && !modifiers.includes(CONTROL);
  const named = namedKeysym(event.key);
  if (named) {
    // Option moves by words, as Ctrl does on Linux. Alt+Left would leave a half-filled form.
    const isByWord = isOption && /^(Arrow|Backspace|Delete)/.test(event.key);
    return [...modifiers.map((each) => (isByWord && each === ALT ? CONTROL : each)), named];
  }
  if (Array.from(event.key).length !== 1) return null;
  if (isOption || event.getModifierState('AltGraph')) return [keysymOf(event.key)];
  const isShortcut = modifiers.some((each) => each !== SHIFT);
  return [...modifiers, keysymOf(isShortcut ? shortcutCharacter(event) : event.key)];
}
