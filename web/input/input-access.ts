/** The one way from the mouse, touch, keyboard and clipboard to the sandbox. */
import type { Connection } from '../connection/connection';
import type { RfbClient } from '../connection/rfb-client';
import { inputRefusal, isDriving, statusOf } from '../state/selectors';

export class InputAccess {
  constructor(
    private readonly connection: Connection,
    /** Shows the person a short message over the picture. */
    readonly showNotice: (text: string) => void,
  ) {}

  get isDriving(): boolean {
    return isDriving(this.connection.state);
  }

  get mayPaste(): boolean {
    return this.connection.state.rights.mayPaste;
  }

  /** Why input cannot be sent now, or undefined if it can. */
  get refusal(): string | undefined {
    return inputRefusal(this.connection.state);
  }

  /** Returns the RFB client if input may be sent now. */
  rfbIfAllowed(): RfbClient | undefined {
    return this.refusal ? undefined : this.connection.rfb;
  }

  /**
   * Returns the RFB client if input may be sent now, and otherwise tells the person why not. It is
   * for deliberate input, such as a click. It says nothing while a message covers the picture.
   */
  rfbOrExplain(): RfbClient | undefined {
    const { refusal } = this;
    if (refusal && statusOf(this.connection.state).state === 'live') this.showNotice(refusal);
    return this.rfbIfAllowed();
  }
}
