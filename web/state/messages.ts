/** The JSON messages of the page's channel, as docs/protocol.md describes them. */
import type { Control } from '../porthole-view';

export interface Welcome {
  role: 'view' | 'control';
  may_paste: boolean;
  ticket: string;
  resume: string;
}

export interface StreamState {
  viewers: number;
  curtain: boolean;
  minimised: boolean;
  resizable: boolean;
  title: string | null;
  control: Control | null;
}

export interface Counters {
  frames: number;
  bytes_per_s: number;
}

export type GatewayMessage =
  | ({ type: 'welcome' } & Welcome)
  | ({ type: 'state' } & StreamState)
  | ({ type: 'stats' } & Counters);

export type PageMessage =
  | { type: 'take_over'; private?: boolean }
  | { type: 'done' | 'decline'; after: number }
  | { type: 'visibility'; hidden: boolean }
  | { type: 'stats' };
