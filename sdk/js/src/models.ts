/** The API's answers, with their names in camelCase. Later gateways may add fields. */

export type WindowId = number | string;
export type Role = 'view' | 'control';
export type Button = 'left' | 'middle' | 'right' | 'back' | 'forward';
export type Direction = 'up' | 'down' | 'left' | 'right';
export type Point = [x: number, y: number];

export type Dialect = 'anthropic' | 'openai' | 'gemini';
export type Size = [width: number, height: number];

type MouseAction =
  | { type: 'move'; x: number; y: number }
  | { type: 'click'; x?: number; y?: number; button?: Button; count?: number }
  | { type: 'mouse_down' | 'mouse_up'; x?: number; y?: number; button?: Button }
  | { type: 'drag'; from: Point; to: Point; button?: Button }
  | { type: 'drag'; path: Point[]; button?: Button }
  | { type: 'scroll'; amount: number; horizontal?: boolean; x?: number; y?: number }
  | { type: 'scroll'; dx?: number; dy?: number; x?: number; y?: number };

/** As the API takes it, and so with `hold_ms` in its own spelling. */
export type Action =
  | (MouseAction & { modifiers?: string })
  | { type: 'type'; text: string }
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
}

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
