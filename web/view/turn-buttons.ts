/** What the buttons for the turn do: they call the element's methods. render.ts shows them. */
import type { PortholeView } from '../porthole-view';
import type { FilesTray } from './files-tray';
import type { Focus } from './focus';
import type { Notice } from './notice';
import type { ShadowTree } from './shadow-tree';
import { SlipGuard } from './slip-guard';

const ENDING_BUTTONS = ['done', 'hand-back', 'decline'];
/** After this long without an answer, the person is told that their click has not been ignored. */
const SLOW_MS = 2000;

export class TurnButtons {
  readonly #guard: SlipGuard;
  /** What each button that ends a turn would have ended at the last render, or '' if it was hidden. */
  readonly #subjects = new Map<string, string>();

  constructor(
    private readonly tree: ShadowTree,
    private readonly host: PortholeView,
    private readonly focus: Focus,
    private readonly notice: Notice,
    private readonly files: FilesTray,
  ) {
    const guard = (this.#guard = new SlipGuard(tree));
    for (const id of ['accept', 'take-over', 'continue']) guard.onClick(id, () => this.#begin());
    guard.onClick('private', () => this.#begin({ private: !host.control?.private }));
    for (const id of ENDING_BUTTONS) guard.onClick(id, () => this.#end(id));
  }

  /** Holds off each button that has just come to end a turn or a request. Call it after a render. */
  update(): void {
    const { control } = this.host;
    for (const id of ENDING_BUTTONS) {
      const isShown = !this.tree.get(id).closest('[hidden]');
      const subject = isShown ? JSON.stringify([control?.turn, control?.request?.id]) : '';
      if (subject && subject !== this.#subjects.get(id)) this.#guard.holdOff(id);
      this.#subjects.set(id, subject);
    }
  }

  async #begin(options?: { private: boolean }): Promise<void> {
    try {
      await this.#await(this.host.takeOver(options), 'The sandbox is busy. Wait, or try again.');
      this.focus.takeKeyboard();
    } catch (error) {
      this.notice.show((error as Error).message);
    }
  }

  async #end(id: string): Promise<void> {
    try {
      const ending = id === 'decline' ? this.host.decline() : this.host.handBack();
      this.focus.leaveKeyboard();
      if (this.files.isBusy)
        await ending; // the tray says what it waits for
      else await this.#await(ending, 'Waiting for the sandbox to take your last keys…');
    } catch (error) {
      const name = this.tree.get(id).textContent.trim();
      this.notice.show(
        this.host.control
          ? (error as Error).message
          : `The connection is lost. If ${name} is still here when it is back, press it again.`,
      );
    }
  }

  async #await(answer: Promise<void>, wordsIfSlow: string): Promise<void> {
    const timer = setTimeout(() => this.notice.show(wordsIfSlow), SLOW_MS);
    await answer.finally(() => clearTimeout(timer));
  }
}
