/** The API's answers, with their names in camelCase. Later gateways may add fields. */

export type WindowId = number | string;
export type Role = 'view' | 'control';
export type Button = 'left' | 'middle' | 'right' | 'back' | 'forward';
export type Direction = 'up' | 'down' | 'left' | 'right';
export type Point = [x: number, y: number];

export type Dialect = 'anthropic' | 'openai' | 'gemini';
export type Size = [width: number, height: number];

interface OnElement {
  /** A number from the page's text, in place of `x` and `y`. */
  element?: number;
}

type MouseAction =
  | { type: 'move'; x: number; y: number }
  | { type: 'move'; element: number }
  | ({ type: 'click'; x?: number; y?: number; button?: Button; count?: number } & OnElement)
  | { type: 'mouse_down' | 'mouse_up'; x?: number; y?: number; button?: Button }
  | { type: 'drag'; from: Point; to: Point; button?: Button }
  | { type: 'drag'; path: Point[]; button?: Button }
  | ({ type: 'scroll'; amount: number; horizontal?: boolean; x?: number; y?: number } & OnElement)
  | ({ type: 'scroll'; dx?: number; dy?: number; x?: number; y?: number } & OnElement);

/** As the API takes it, and so with `hold_ms` in its own spelling. */
export type Action =
  | (MouseAction & { modifiers?: string })
  | { type: 'type'; text: string; element?: number; clear?: boolean }
  | { type: 'select'; element: number; option: string }
  | { type: 'upload'; element: number; paths: string[] }
  | { type: 'key'; keys: string; repeat?: number; hold_ms?: number }
  | { type: 'key_down' | 'key_up'; keys: string }
  | { type: 'wait'; ms: number };

/** Of the screenshot by which an action was planned. */
export interface PlanOptions {
  /** The points are in a picture of this size. */
  size?: Size;
  /** Nothing is done if a person has driven since. */
  epoch?: number;
}

/** What a model is to be shown after its action. */
export interface Observation {
  /** A PNG, in base64. */
  image: string;
  text: string;
  epoch: number;
  settled: boolean;
  changed: boolean;
}

export interface ActionOptions extends PlanOptions {
  /** After a person's turn, go on instead of throwing HumanInControl. */
  retry?: boolean;
  /** It is brought forward first, and points are relative to it. */
  windowId?: WindowId;
}

export type ElementOptions = Pick<ActionOptions, 'epoch' | 'retry'>;

export interface ReadOptions {
  /** The viewport by default. */
  scope?: 'viewport' | 'page';
  /** Searches the whole page for this text. */
  find?: string;
  settleMs?: number;
}

/** The browser's page, in which each line such as `[12] button "Sign in"` can be operated. */
export interface PageText {
  /** Null, like `title`, while a JavaScript dialog is open. */
  url: string | null;
  /** Null for a page that has none. */
  origin: string | null;
  title: string | null;
  text: string;
  /** For an action, which then does nothing if a person has driven since. */
  epoch: number;
  /** True if the text was cut at the gateway's limit. */
  truncated: boolean;
  /** False if the page was still changing when the time ran out. */
  settled: boolean;
}

export interface Link {
  id: string;
  role: Role;
  key: string;
  url: string;
  expiresAt: string | null;
  label: string | null;
  singleUse: boolean;
  window: number | null;
  /** Whether its person may move files while they drive. */
  files?: boolean;
  /** The id of the recording that it plays, if it is such a link. */
  recording?: string | null;
}

export interface Recording {
  id: string;
  state: 'recording' | 'stopped' | 'interrupted' | 'failed';
  startedAt: string;
  label: string | null;
  window: number | null;
  durationS: number;
  /** In bytes. */
  size: number;
  /** Why it ended. */
  cause: string | null;
  /** What went wrong, if it failed. */
  error: string | null;
}

export type RecordingFile = 'video.mp4' | 'timeline.jsonl';

export interface StreamStatus {
  running: boolean;
  window: number | null;
  width: number;
  height: number;
  viewers: number;
  requireAuth: boolean;
  viewOnly: boolean;
  links: Record<Role, Link | null>;
}

export interface Window {
  id: number;
  title: string;
  class: string;
  pid: number | null;
  x: number;
  y: number;
  width: number;
  height: number;
  active: boolean;
  minimised: boolean;
}

export interface Launched {
  pid: number;
  window: number | null;
}

/** How a request for a person ended. */
export interface Turn {
  state: 'done' | 'declined' | 'timed_out' | 'cancelled';
  cause: string;
}

export interface CaptureOptions {
  windowId?: WindowId;
  pointer?: boolean;
  quality?: number;
  settleMs?: number;
  timeoutMs?: number;
  /** The picture is scaled to fit these. */
  width?: number;
  height?: number;
  region?: [x: number, y: number, width: number, height: number];
  /** A picture that equals this one is not sent again. */
  since?: Screenshot;
}

export interface Screenshot {
  data: Uint8Array;
  etag: string;
  epoch: number;
  /** False if it is the picture that was passed as `since`. */
  changed: boolean;
  /** False if the screen was still changing when the time ran out. */
  settled: boolean;
}

export interface Event {
  seq: number;
  time: string;
  type: string;
  [field: string]: string | number | boolean | null;
}
