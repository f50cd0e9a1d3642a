/** The element's methods and events for a page that has ours in an iframe, through postMessage. */
import type { PortholeView, ViewEvents } from '../porthole-view';

/** The attributes that a link's parameters, or the parent, may set. */
export const SETTINGS = ['takeover', 'scale', 'theme', 'toolbar', 'view-only', 'stats'];

const EVENTS: (keyof ViewEvents)[] = [
  'statechange',
  'controlchange',
  'originchange',
  'streamchange',
  'clipboard',
];

interface Command {
  porthole: string;
  id?: unknown;
  private?: boolean;
  text: string;
  name: string;
  value?: string | boolean | null;
}

/** Fetches the origins that may embed the page. The gateway lists them as for frame-ancestors. */
async function fetchOrigins(): Promise<string[]> {
  const response = await fetch('origins', { cache: 'no-store' });
  if (!response.ok) throw new Error(`the list of origins was answered with ${response.status}`);
  const words = (await response.text()).trim().split(' ');
  return words.map((word) => (word === '*' ? word : new URL(word, location.href).origin));
}

async function runCommand(view: PortholeView, command: Command): Promise<void> {
  switch (command.porthole) {
    case 'listen':
      return;
    case 'takeOver':
      return view.takeOver({ private: command.private });
    case 'handBack':
    case 'decline':
      return view[command.porthole]();
    case 'paste':
    case 'type':
      view[command.porthole](command.text);
      return;
    case 'set':
      if (!SETTINGS.includes(command.name))
        throw new Error(`name must be one of ${SETTINGS.join(', ')}`);
      if ((command.value ?? null) === null) view.removeAttribute(command.name);
      else view.setAttribute(command.name, String(command.value));
      return;
    default:
      throw new Error(`there is no message '${command.porthole}'`);
  }
}

/**
 * Connects the element to the parent page. It posts nothing until a permitted parent has sent a
 * message, and then posts to that origin alone.
 */
export function openBridge(view: PortholeView): void {
  let origins: Promise<string[]> | undefined;
  let parentOrigin: string | undefined;
  const latest = new Map<string, unknown>();
  const post = (message: object): void => {
    if (parentOrigin) parent.postMessage(message, parentOrigin);
  };

  for (const type of EVENTS) {
    view.addEventListener(type, ({ detail }) => {
      if (type !== 'clipboard') latest.set(type, detail);
      post({ porthole: type, ...detail });
    });
  }

  async function receive(origin: string, command: Command): Promise<void> {
    const permitted = await (origins ??= fetchOrigins());
    if (origin === 'null' || !(permitted.includes('*') || permitted.includes(origin))) return;
    parentOrigin = origin;
    if (command.porthole === 'listen') {
      for (const [type, detail] of latest) post({ porthole: type, ...(detail as object) });
    }
    const error = await runCommand(view, command).then(
      () => null,
      (failure: unknown) => (failure as Error).message,
    );
    post({ porthole: 'result', id: command.id, error });
  }

  addEventListener('message', ({ source, origin, data }: MessageEvent<Partial<Command> | null>) => {
    if (source !== parent || typeof data?.porthole !== 'string') return;
    receive(origin, data as Command).catch((error: unknown) => {
      origins = undefined; // the gateway may be back by the next message
      reportError(error);
    });
  });
}
