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

  export default class RFB extends EventTarget {
    constructor(target: HTMLElement, channel: RawChannel);

    // Inner members, which connection/steady-rfb.ts needs.
    protected _fbWidth: number;
    protected _fbHeight: number;
    protected _display: { flush(): Promise<void> };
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
