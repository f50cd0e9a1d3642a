/** Taking over, handing back and declining, as promises that settle on the gateway's answer. */
import type { Connection } from '../connection/connection';
import type { Keyboard } from '../input/keyboard';
import type { Control } from '../porthole-view';
import { controlOf, mayCarryOn, takeoverRefusal } from '../state/selectors';
import type { FilesTray } from './files-tray';
import { refusalError } from './refusal';

/** How long `handBack` waits for the gateway to confirm the turn that some input should begin. */
const TURN_TIMEOUT_MS = 5000;

export class TurnCommands {
  /** One function for each open promise. It returns true once it has settled that promise. */
  readonly #waiters = new Set<() => boolean>();

  constructor(
    private readonly connection: Connection,
    private readonly keyboard: Keyboard,
    private readonly files: FilesTray,
  ) {}

  async takeOver(wantsPrivate?: boolean): Promise<void> {
    if (mayCarryOn(this.connection.state)) {
      this.connection.dispatch({ type: 'carry-on' });
      await this.#until(() => !mayCarryOn(this.connection.state));
    }
    this.connection.dispatch({ type: 'take-over', private: wantsPrivate });
    await this.#until(({ turn, private: isPrivate }) => {
      this.#throwIfRefused();
      return turn === 'held' && isPrivate === (wantsPrivate ?? isPrivate);
    });
  }

  async handBack(): Promise<void> {
    if (this.files.isBusy) await this.files.untilMoved();
    this.keyboard.flush();
    if (this.connection.state.hasPressed) {
      // The input begins a turn that the gateway has yet to report, and that is the turn to end.
      const timeout = new Promise((resolve) => setTimeout(resolve, TURN_TIMEOUT_MS));
      await Promise.race([this.#until(({ driver }) => driver !== 'agent'), timeout]);
    }
    this.connection.dispatch({ type: 'hand-back' });
    await this.#until(({ driver }) => driver !== 'you');
  }

  async decline(): Promise<void> {
    const id = controlOf(this.connection.state)?.request?.id;
    this.connection.dispatch({ type: 'decline' });
    await this.#until(({ request }) => {
      if (!request || request.id !== id) return true;
      this.#throwIfRefused();
      return false;
    });
  }

  /** Settles the promises that the present state answers. Call it whenever the state has changed. */
  update(): void {
    for (const settles of this.#waiters) if (settles()) this.#waiters.delete(settles);
  }

  #throwIfRefused(): void {
    const refusal = takeoverRefusal(this.connection.state);
    if (refusal) throw refusalError(refusal);
  }

  /** Resolves once `isDone` returns true. Rejects if it throws, or if the view stops being live. */
  #until(isDone: (control: Control) => boolean): Promise<void> {
    return new Promise((resolve, reject: (error: Error) => void) => {
      const settles = (): boolean => {
        try {
          const { state } = this.connection;
          const control = controlOf(state);
          if (!control) throw refusalError(takeoverRefusal(state));
          if (!isDone(control)) return false;
          resolve();
        } catch (error) {
          reject(error as Error);
        }
        return true;
      };
      if (!settles()) this.#waiters.add(settles);
    });
  }
}
