/** The part of noVNC's API that we use. The package ships no types. */
declare module '@novnc/novnc' {
  /** What noVNC needs of a socket. It sets the four handlers and `binaryType` itself. */
  export interface RawChannel {
    binaryType: BinaryType;
    readonly protocol: string;
    readonly readyState: number;
    onopen: ((event: Event) => void) | null;
    onmessage: ((event: MessageEvent) => void) | null;
    onerror: ((event: Event) => void) | null;
    onclose: ((event: CloseEvent) => void) | null;
    send(bytes: Uint8Array): void;
    close(): void;
  }

  /** The bytes that have come and are not read yet. */
  export interface Sock {
    /** Whether fewer than `count` have come. If so, it first takes back `unread` bytes. */
    rQwait(what: string, count: number, unread?: number): boolean;
    rQpeek8(): number;
    rQshift32(): number;
    rQpeekBytes(count: number): Uint8Array<ArrayBuffer>;
    rQskipBytes(count: number): void;
  }

  export interface Display {
    readonly width: number;
    readonly height: number;
    readonly _drawCtx: CanvasRenderingContext2D;
    _damage(x: number, y: number, width: number, height: number): void;
    blitImage(
      x: number,
      y: number,
      width: number,
      height: number,
      rgba: Uint8Array,
      offset: number,
    ): void;
    flush(): Promise<void>;
  }

  export interface Decoder {
    /** Returns false if it is to be called again for this rectangle. */
    decodeRect(
      x: number,
      y: number,
      width: number,
      height: number,
      sock: Sock,
      display: Display,
    ): boolean;
  }

  export default class RFB extends EventTarget {
    constructor(target: HTMLElement, channel: RawChannel);

    // Inner members, which connection/own-rfb.ts and steady-rfb.ts need.
    protected _fbWidth: number;
    protected _fbHeight: number;
    static messages: { clientEncodings: (sock: Sock, encodings: number[]) => void };
    protected _display: Display;
    protected _sock: Sock;
    /** The update that is being read, with the number of rectangles that it has left. */
    protected _FBU: { rects: number };
    protected _rfbConnectionState: string;
    protected _decoders: Record<number, Decoder>;
    protected _handleMessage(): void;
    protected _normalMsg(): boolean;
    protected _fail(details: string): boolean;
    protected _sendEncodings(): void;
    protected _resize(width: number, height: number): void;
    protected _handleDataRect(): boolean;
    protected _framebufferUpdate(): boolean;
  }
}

/** build.mjs bundles these as text. */
declare module '*.html' {
  const text: string;
  export default text;
}

declare module '*.css' {
  const text: string;
  export default text;
}
