/** Moves the focus within the view: between the keyboard's field, the frame and the toolbar. */
import type { InputAccess } from '../input/input-access';
import type { ShadowTree } from './shadow-tree';

export class Focus {
  #wasInputRefused = true;

  constructor(
    private readonly tree: ShadowTree,
    private readonly access: InputAccess,
  ) {}

  /** Focuses the keyboard's field if input may be sent, and otherwise the frame. */
  enter(options?: FocusOptions): void {
    this.tree.get(this.access.rfbIfAllowed() ? 'field' : 'frame').focus(options);
  }

  /** Focuses the toolbar's first visible button, or the frame if it has none. */
  moveToToolbar(): void {
    const buttons = Array.from(this.tree.get('toolbar').querySelectorAll('button'));
    const first = buttons.find((button) => button.offsetParent) ?? this.tree.get('frame');
    first.focus();
  }

  /**
   * Runs `render`, and keeps the focus in the view. If the focused part gets hidden, the frame takes
   * the focus. The frame passes it to the keyboard's field once input is possible again, as after a
   * reconnect, but not on a phone, whose keyboard would come up.
   */
  keepDuring(render: () => void): void {
    const { focused } = this.tree;
    render();
    const frame = this.tree.get('frame');
    const isInputBack = this.#wasInputRefused && this.access.rfbIfAllowed();
    if (focused?.closest('[hidden]')) frame.focus({ preventScroll: true });
    else if (focused === frame && isInputBack && !matchMedia('(pointer: coarse)').matches)
      this.enter({ preventScroll: true });
    this.#wasInputRefused = !this.access.rfbIfAllowed();
  }
}
