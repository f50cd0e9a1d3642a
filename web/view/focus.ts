/** Moves the focus within the view: between the keyboard's field, the frame and the toolbar. */
import type { InputAccess } from '../input/input-access';
import type { Keyboard } from '../input/keyboard';
import type { ShadowTree } from './shadow-tree';

const isTouchScreen = (): boolean => matchMedia('(pointer: coarse)').matches;

export class Focus {
  #wasInputRefused = true;
  /** Whether the focus was taken off the field on purpose, so that it stays off. */
  #hasLeft = false;
  /** The part that has the focus, or had it until the element was taken out of its page. */
  #lastFocused?: HTMLElement;

  constructor(
    private readonly tree: ShadowTree,
    private readonly access: InputAccess,
    private readonly keyboard: Keyboard,
  ) {
    const frame = tree.get('frame');
    frame.addEventListener('focusin', ({ target }) => {
      this.#lastFocused = target as HTMLElement;
      if (target === tree.get('field')) this.#hasLeft = false;
    });
    // Moving the element blurs it, and `restore` then comes before this microtask.
    frame.addEventListener('focusout', () => {
      queueMicrotask(() => (this.#lastFocused = tree.focused ? this.#lastFocused : undefined));
    });
    // A driver who misses the picture, or clicks on what is no button, keeps the keyboard.
    frame.addEventListener('mousedown', (event) => {
      const isOwnTarget = (event.target as Element).closest('button, input, #reason, #picture');
      if (isOwnTarget || !access.isDriving || tree.get('fill').contains(tree.focused)) return;
      event.preventDefault();
      this.takeKeyboard();
    });
  }

  /** Focuses the keyboard's field if input may be sent, and otherwise the frame. */
  enter(options?: FocusOptions): void {
    this.tree.get(this.access.inputIfAllowed() ? 'field' : 'frame').focus(options);
    if (this.access.isDriving) this.takeKeyboard();
  }

  /** Sends every key to the sandbox from now on, Tab too. */
  takeKeyboard(): void {
    this.keyboard.capture(isTouchScreen());
  }

  /** Keeps keys from the sandbox until the person goes back to the field. */
  leaveKeyboard(): void {
    this.#hasLeft = true;
    if (this.tree.focused === this.tree.get('field')) this.#focusFrame();
  }

  /** Focuses the toolbar's first visible button, or the frame if it has none. */
  moveToToolbar(): void {
    const buttons = Array.from(this.tree.get('toolbar').querySelectorAll('button'));
    const first = buttons.find((button) => button.offsetParent) ?? this.tree.get('frame');
    this.#hasLeft = true;
    first.focus();
  }

  /** Gives the focus back to the part that had it, after the element has been moved. */
  restore(): void {
    if (document.activeElement !== document.body) return;
    if (this.#lastFocused === this.tree.get('field')) this.enter({ preventScroll: true });
    else this.#lastFocused?.focus({ preventScroll: true });
  }

  /**
   * Runs `change`, and keeps the focus in the view. If the focused part gets hidden, the frame takes
   * the focus. The frame passes it to the keyboard's field once input is possible again, as after a
   * reconnect, but not on a phone, whose keyboard would come up.
   */
  keepDuring(change: () => void): void {
    const { focused } = this.tree;
    change();
    const mayType = !!this.access.inputIfAllowed();
    const isInputBack = this.#wasInputRefused && mayType && !this.#hasLeft;
    const now = this.tree.focused;
    if (focused && !now?.getClientRects().length) this.#focusFrame();
    else if (now === this.tree.get('frame') && isInputBack && !isTouchScreen())
      this.enter({ preventScroll: true });
    this.#wasInputRefused = !mayType;
  }

  #focusFrame(): void {
    this.tree.get('frame').focus({ preventScroll: true });
  }
}
