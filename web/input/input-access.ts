import type { RfbClient } from '../connection/rfb-client';

/** What the mouse, touch, keyboard and clipboard need to know of the turn. */
export interface InputAccess {
  readonly isDriving: boolean;
  /** The connection, if input may be sent now. */
  rfbIfAllowed(): RfbClient | undefined;
  /** The same for something deliberate, such as a click: the person is told if it may not. */
  rfbOrExplain(): RfbClient | undefined;
  showNotice(notice: string): void;
}
