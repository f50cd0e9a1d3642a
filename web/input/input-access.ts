import type { Remote } from '../connection/rfb-client';

/** What the mouse, touch, keyboard and clipboard need to know of the turn. */
export interface Seat {
  readonly isDriving: boolean;
  /** The connection, if input may be sent now. */
  reach(): Remote | undefined;
  /** The same for something deliberate, such as a click: the person is told if it may not. */
  insist(): Remote | undefined;
  tell(notice: string): void;
}
