/** The part of noVNC's API that we use. The package ships no types. */
declare module '@novnc/novnc' {
  export default class RFB extends EventTarget {
    constructor(target: HTMLElement, channel: WebSocket);
    sendKey(keysym: number, code: null, down: boolean): void;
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
