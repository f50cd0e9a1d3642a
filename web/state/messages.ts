/** The JSON messages of the page's channel, as docs/protocol.md describes them. */
import type { Control, Origin } from '../porthole-view';

/** How many bytes of an earlier connection's RFB socket the gateway has handled. */
export interface Progress {
  connection: number;
  received: number;
}

/** A page may show the gateways of several releases, and older ones lack the optional fields. */
export interface Welcome {
  role: 'view' | 'control';
  may_paste: boolean;
  ticket: string;
  resume: string;
  connection?: number;
  previous?: Progress | null;
  files_token?: string;
}

export type Origins = Omit<Origin, 'warnings'>;

export interface StreamState {
  viewers: number;
  curtain: boolean;
  minimised: boolean;
  resizable: boolean;
  title: string | null;
  control: Control | null;
  own_turn?: boolean;
  may_move_files?: boolean;
  origin?: Origins | null;
  copy_left?: 'not_text' | 'too_long' | 'image_too_large' | null;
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
  | { type: 'carry_on' }
  | { type: 'done' | 'decline'; after: number }
  | { type: 'visibility'; hidden: boolean }
  | { type: 'stats' };
