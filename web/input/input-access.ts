/** The one way from the mouse, touch, keyboard and clipboard to the sandbox. */
import type { Connection } from '../connection/connection';
import type { RemoteInput } from '../connection/remote-input';
import { inputRefusal, inputWaits, isDriving, statusOf } from '../state/selectors';

export class InputAccess {
  constructor(
    private readonly connection: Connection,
    /** Shows the person a short message over the picture. */
    readonly showNotice: (text: string) => void,
  ) {}

  /** Whether this person has the turn, or is expected to once the connection is back. */
  get isDriving(): boolean {
    return isDriving(this.connection.state) || this.isWaiting;
  }

  /** Whether input is being kept until the connection is back. */
  get isWaiting(): boolean {
    return inputWaits(this.connection.state);
  }

  get mayPaste(): boolean {
    return this.connection.state.rights.mayPaste;
  }

  get carriesImages(): boolean {
    return this.connection.carriesImages;
  }

  /** Why input cannot be sent now, or undefined if it can. */
  get refusal(): string | undefined {
    return inputRefusal(this.connection.state);
  }

  /** The part of the sandbox's input that only lets go, which is always allowed. */
  get held(): Pick<RemoteInput, 'isHeld' | 'releaseKey' | 'releaseKeys' | 'keepModifiers'> {
    return this.connection.input;
  }

  /** Returns the sandbox's input if it may be used now. */
  inputIfAllowed(): RemoteInput | undefined {
    return this.refusal && !this.isWaiting ? undefined : this.connection.input;
  }

  /**
   * Returns the sandbox's input if it may be used now, and otherwise tells the person why not. It is
   * for deliberate input, such as a click. It says nothing while a message covers the picture.
   */
  inputOrExplain(): RemoteInput | undefined {
    const { refusal } = this;
    if (refusal && statusOf(this.connection.state).state === 'live') this.showNotice(refusal);
    return this.inputIfAllowed();
  }
}
