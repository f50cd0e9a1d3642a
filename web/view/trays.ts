/** What opens above the toolbar: the keys that a phone lacks, and fields for a password manager. */
import { CONTROL, keysymOf, namedKeysym } from '../connection/keysyms';
import type { InputAccess } from '../input/input-access';
import type { Keyboard } from '../input/keyboard';
import type { Focus } from './focus';
import type { ShadowTree } from './shadow-tree';

type Tray = 'keys' | 'fill';

export class Trays {
  #open?: Tray;

  constructor(
    private readonly tree: ShadowTree,
    private readonly access: InputAccess,
    private readonly keyboard: Keyboard,
    private readonly focus: Focus,
    private readonly onChange: () => void,
  ) {
    for (const tray of ['keys', 'fill'] as const) {
      tree.onClick(`open-${tray}`, () => this.open(this.#open === tray ? undefined : tray));
      tree.onClick(`close-${tray}`, () => this.#close());
    }
    // The focus stays in the field, or the phone would put its keyboard away.
    tree.get('keys').addEventListener('mousedown', (event) => event.preventDefault());
    for (const button of tree.get('keys').querySelectorAll<HTMLButtonElement>('[value]')) {
      const named = namedKeysym(button.value);
      button.addEventListener('click', () =>
        keyboard.press(named ? [named] : [CONTROL, keysymOf(button.value)]),
      );
    }

    for (const name of ['username', 'password']) {
      const field = tree.get(name) as HTMLInputElement;
      tree.onClick(`type-${name}`, () => this.#typeFrom(field));
      field.addEventListener('keydown', (event) => {
        event.stopPropagation();
        if (event.key === 'Enter' && !event.isComposing) this.#typeFrom(field);
        if (event.key === 'Escape') {
          event.preventDefault(); // or it would close the page's dialog too
          this.#close();
        }
      });
    }
    tree.get('fill').addEventListener('submit', (event) => event.preventDefault());
  }

  get isOpen(): boolean {
    return this.#open !== undefined;
  }

  /** Opens this tray and closes the other. With no tray, it closes both. The fields are emptied. */
  open(tray?: Tray): void {
    if (tray !== this.#open) this.focus.keepDuring(() => this.#show(tray));
  }

  #close(): void {
    this.open();
    if (this.access.isDriving) this.focus.takeKeyboard();
  }

  #show(tray?: Tray): void {
    this.#open = tray;
    for (const each of ['keys', 'fill']) {
      this.tree.show(each, each === tray);
      this.tree.get(`open-${each}`).ariaExpanded = String(each === tray);
    }
    (this.tree.get('fill') as HTMLFormElement).reset();
    this.tree.get('field').blur(); // a phone looks at the field's input mode only when it is focused
    this.keyboard.isOnScreen = tray === 'keys';
    this.onChange();
    if (tray === 'keys') this.keyboard.capture(true);
    if (tray === 'fill') this.tree.get('username').focus({ preventScroll: true });
  }

  #typeFrom(field: HTMLInputElement): void {
    const input = this.access.inputOrExplain();
    if (!input) return;
    input.type(field.value);
    field.value = '';
  }
}
