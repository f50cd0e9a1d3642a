/** The public face of `<porthole-view>`. The gateway serves this file as /porthole-view.d.ts. */

export type ViewState =
  | 'connecting'
  | 'live'
  | 'reconnecting'
  | 'waiting'
  | 'minimised'
  | 'private'
  | 'expired'
  | 'revoked'
  | 'invalid'
  | 'ended';

export type Scale = 'fit' | 'actual' | 'remote';

/** The agent's call for a person. */
export interface ControlRequest {
  id: string;
  state: 'pending' | 'active';
  reason: string;
  private: boolean;
}

export interface Control {
  driver: 'agent' | 'you' | 'other';
  turn: 'casual' | 'held' | null;
  private: boolean;
  /** Of the driver's link. */
  label: string | null;
  /** The driver's connection has dropped, and their turn is being kept. */
  away: boolean;
  request: ControlRequest | null;
}

export type OriginWarning =
  /** The connection is down, so nothing is known. */
  | 'offline'
  /** `page` or `field` is not known. */
  | 'unknown'
  /** `page` is not `first`. */
  | 'changed'
  /** `field` is not `page`. */
  | 'other_frame'
  | 'not_https'
  /** A host has a label in punycode, which can stand for letters that look like others. */
  | 'punycode';

/** Where a person's keys go, by the sandbox's browser: as `https://example.com`, or null if not known. */
export interface Origin {
  /** Of the tab whose window has the keyboard. */
  page: string | null;
  /** Of the frame that has the focus. */
  field: string | null;
  /** The page's, when it was first known in this request or turn. */
  first: string | null;
  /** The gravest comes first. */
  warnings: OriginWarning[];
}

export interface ViewEvents {
  statechange: { state: ViewState; message: string };
  /** `control` is null while the view does not know. */
  controlchange: { control: Control | null };
  /** `origin` is null unless the gateway has a browser, and a person is asked for or holds the turn. */
  originchange: { origin: Origin | null };
  /** `title` is the streamed window's, and null for the desktop. */
  streamchange: { viewers: number; title: string | null; width: number; height: number };
  /** Text was copied in the sandbox. Observers are not told. */
  clipboard: { text: string };
}

export declare class PortholeView extends HTMLElement {
  /** A link from the gateway. */
  src: string;
  /** Whether a click on the picture takes over, or only the button does. */
  takeover: 'click' | 'button';
  scale: Scale;
  theme: 'auto' | 'light' | 'dark';
  toolbar: 'shown' | 'none';
  /** Sends no input. To enforce that, hand out a view link. */
  viewOnly: boolean;
  /** Shows the frame rate, the bandwidth and the round trip. */
  stats: boolean;

  readonly state: ViewState;
  readonly control: Control | null;
  readonly origin: Origin | null;
  readonly stream: ViewEvents['streamchange'];
  /** The link allows it, and `viewOnly` is off. */
  readonly canControl: boolean;

  /** Resolves once the turn is held. Rejects, with the cause, if it cannot be. */
  takeOver(options?: { private?: boolean }): Promise<void>;
  /** Resolves once what was typed has been delivered, files have moved, and the turn is over. */
  handBack(): Promise<void>;
  /** Turns down the agent's request. */
  decline(): Promise<void>;
  /** Puts the text on the sandbox's clipboard and presses Ctrl+V. Throws if input is not possible. */
  paste(text: string): void;
  /** Types the text key by key, for fields that refuse a paste. Throws likewise. */
  type(text: string): void;
  /** Brings up a phone's keyboard, as the toolbar's button does. Call it from a tap. Throws likewise. */
  showKeyboard(): void;
  /** Opens the tray for files, as the toolbar's button does. Throws if files may not be moved now. */
  showFiles(): void;

  addEventListener<Type extends keyof ViewEvents>(
    type: Type,
    listener: (this: PortholeView, event: CustomEvent<ViewEvents[Type]>) => void,
    options?: boolean | AddEventListenerOptions,
  ): void;
  addEventListener(...args: Parameters<HTMLElement['addEventListener']>): void;
  removeEventListener<Type extends keyof ViewEvents>(
    type: Type,
    listener: (this: PortholeView, event: CustomEvent<ViewEvents[Type]>) => void,
    options?: boolean | EventListenerOptions,
  ): void;
  removeEventListener(...args: Parameters<HTMLElement['removeEventListener']>): void;
}

declare global {
  interface HTMLElementTagNameMap {
    'porthole-view': PortholeView;
  }
}
