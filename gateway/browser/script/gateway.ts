// What the script tells the gateway unasked, and how it listens to the page.

export type Report =
  | { type: 'secret'; value: string; replaces: string; isPrivate: boolean }
  | { type: 'origin'; origin: string }
  | { type: 'focus' | 'release' }
  | { type: 'pointer'; x: number; y: number; hits: boolean }
  | { type: 'press'; hits: boolean };

/** The gateway adds this to our world alone, so the page can neither call it nor see it. */
declare const portholeReport: ((json: string) => void) | undefined;

export function report(message: Report): void {
  if (typeof portholeReport === 'function') portholeReport(JSON.stringify(message));
}

const listeners: [string, (event: Event) => void][] = [];

/** Hears of the browser's own events, before any listener of the page can stop them. */
export function listen<Type extends keyof WindowEventMap>(
  type: Type,
  hear: (event: WindowEventMap[Type]) => void,
): void {
  const listener = (event: Event): void => {
    if (event.isTrusted) hear(event as WindowEventMap[Type]);
  };
  listeners.push([type, listener]);
  addEventListener(type, listener, true);
}

/** document.open() removes every listener, and replaces the document's children. */
export function keepListening(): void {
  new MutationObserver(() => {
    for (const [type, listener] of listeners) addEventListener(type, listener, true);
  }).observe(document, { childList: true });
}

/** False in a document that is sandboxed without scripts, where no listener and no timer runs. */
export function canListen(): boolean {
  let isHeard = false;
  const target = new EventTarget();
  target.addEventListener('test', () => (isHeard = true));
  target.dispatchEvent(new Event('test'));
  return isHeard;
}
