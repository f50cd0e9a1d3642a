/** The client of one gateway. */
import { Commands } from './commands.js';
import { CommandExitError, PortholeError } from './errors.js';
import { Files } from './files.js';
import { Hands } from './hands.js';
import type { CaptureOptions, Event, Screenshot, Turn, Window, WindowId } from './models.js';
import { Page } from './page.js';
import { Recordings } from './recordings.js';
import type { CommandResult } from './results.js';
import { Sandbox } from './sandbox.js';
import { Links, Stream } from './stream.js';
import { POLL_S, Transport } from './transport.js';
import { Turns } from './turns.js';

/** The longest that the gateway takes over a screenshot. */
const SCREENSHOT_S = 120;

export interface PortholeOptions {
  /** By default from PORTHOLE_URL. */
  url?: string;
  /** By default from PORTHOLE_TOKEN. */
  token?: string;
  /** How long a call waits for a person to hand back. */
  humanTimeoutS?: number;
  retry?: boolean;
}

interface WindowFilter {
  className?: string;
  title?: string;
}

interface Screen {
  width: number;
  height: number;
  pointer: { x: number; y: number } | null;
}

/** A string alone is a class, as the first argument is in Python. */
const asFilter = <Filter extends WindowFilter>(given: Filter | string): Partial<Filter> =>
  typeof given === 'string' ? ({ className: given } as Filter) : given;

export class Porthole extends Hands {
  readonly stream = new Stream(this.transport);
  readonly links = new Links(this.transport);
  readonly recordings = new Recordings(this.transport, this.turns);
  readonly commands: Commands;
  readonly files: Files;
  readonly page: Page;

  constructor({ url, token, humanTimeoutS = 600, retry = false }: PortholeOptions = {}) {
    const transport = new Transport(url, token);
    super(transport, new Turns(transport, humanTimeoutS), retry);
    const sandbox = new Sandbox(transport, this.turns, retry);
    this.commands = new Commands(sandbox);
    this.files = new Files(sandbox);
    this.page = new Page(transport, this.turns, this, retry);
  }

  /** Runs a command again and again until it succeeds and `onResult` agrees, or time runs out. */
  async waitAndVerify(
    cmd: string,
    onResult: (result: CommandResult) => boolean,
    timeoutS = 10,
    intervalS = 0.5,
  ): Promise<boolean> {
    const deadline = performance.now() + 1000 * timeoutS;
    do {
      const result = await this.commands.run(cmd).catch((error: unknown) => {
        if (!(error instanceof CommandExitError)) throw error;
      });
      if (result && onResult(result)) return true;
      await this.wait(1000 * intervalS);
    } while (performance.now() < deadline);
    return false;
  }

  /**
   * Asks a person to take over, and gives how their turn ended. With `keepCurtain`, a turn that ends
   * unfinished hides the screen until the app releases it.
   */
  askHuman(
    reason: string,
    options: { timeoutS?: number; private?: boolean; keepCurtain?: boolean } = {},
  ): Promise<Turn> {
    return this.turns.ask(reason, options.timeoutS, options.private, options.keepCurtain);
  }

  /** A screenshot, and what is known of it. */
  async capture(
    format: 'png' | 'jpeg' = 'png',
    {
      windowId,
      pointer,
      quality,
      settleMs,
      timeoutMs,
      width,
      height,
      region,
      since,
    }: CaptureOptions = {},
  ): Promise<Screenshot> {
    const fields = {
      format,
      window: windowId,
      pointer,
      quality,
      settle_ms: settleMs,
      timeout_ms: timeoutMs,
      width,
      height,
      region: region?.join(),
    };
    const extras = { takesS: SCREENSHOT_S, headers: since && { 'If-None-Match': since.etag } };
    const { status, headers, body } = await this.turns.look(() =>
      this.transport.send('GET', '/screenshot', fields, extras),
    );
    return {
      data: since && status === 304 ? since.data : body,
      etag: headers.get('ETag') ?? '',
      epoch: Number(headers.get('Porthole-Epoch')),
      changed: status !== 304,
      settled: headers.get('Porthole-Settled') === 'true',
    };
  }

  /** A PNG unless it says 'jpeg'. */
  screenshot(format?: 'bytes' | 'png' | 'jpeg', options?: CaptureOptions): Promise<Uint8Array>;
  screenshot(format: 'blob', options?: CaptureOptions): Promise<Blob>;
  screenshot(format: 'stream', options?: CaptureOptions): Promise<ReadableStream<Uint8Array>>;
  async screenshot(format = 'bytes', options?: CaptureOptions): Promise<unknown> {
    const { data } = await this.capture(
      ['bytes', 'blob', 'stream'].includes(format) ? 'png' : (format as 'jpeg'),
      {
        pointer: true,
        ...options,
      },
    );
    if (format !== 'blob' && format !== 'stream') return data;
    const blob = new Blob([data as BlobPart], { type: 'image/png' });
    return format === 'blob' ? blob : blob.stream();
  }

  async getScreenSize(): Promise<{ width: number; height: number }> {
    const { width, height } = await this.transport.call<Screen>('GET', '/screen');
    return { width, height };
  }

  async getCursorPosition(): Promise<{ x: number; y: number }> {
    for (;;) {
      const { pointer } = await this.transport.call<Screen>('GET', '/screen');
      if (pointer) return pointer;
      await this.windows(); // a private turn hides both, and this waits it out
    }
  }

  async getClipboard(): Promise<string> {
    return (await this.turns.look(() => this.transport.call<{ text: string }>('GET', '/clipboard')))
      .text;
  }

  /** Those whose class and title have these in them, ignoring case. */
  async windows({ className, title, waitS = 0 }: WindowFilter & { waitS?: number } = {}): Promise<
    Window[]
  > {
    const list = (): Promise<{ windows: Window[] }> =>
      this.transport.call(
        'GET',
        '/windows',
        { class: className, title, wait: waitS },
        { takesS: waitS },
      );
    return (await this.turns.look(list)).windows;
  }

  async waitForWindow(
    wanted: (WindowFilter & { timeoutS?: number }) | string = {},
  ): Promise<Window> {
    const { timeoutS = 30, ...filter } = asFilter(wanted);
    const deadline = performance.now() + 1000 * timeoutS;
    for (;;) {
      const leftS = Math.max((deadline - performance.now()) / 1000, 0);
      const found = (await this.windows({ ...filter, waitS: Math.min(leftS, POLL_S) })).at(-1);
      if (found) return found;
      if (leftS <= POLL_S)
        throw new PortholeError(`no such window appeared within ${timeoutS} s`, 'window_not_found');
    }
  }

  async getCurrentWindowId(): Promise<string> {
    const found = (await this.windows()).find(({ active }) => active);
    if (!found) throw new PortholeError('no window has the focus', 'window_not_found');
    return String(found.id);
  }

  async getApplicationWindows(application: string): Promise<string[]> {
    return (await this.windows({ className: application })).map(({ id }) => String(id));
  }

  async getWindowTitle(windowId: WindowId): Promise<string> {
    const found = (await this.windows()).find(({ id }) => id === Number(windowId));
    if (!found) throw new PortholeError(`window ${windowId} is not open`, 'window_not_found');
    return found.title;
  }

  /** Those whose `seq` is above `after`; with `follow`, also the ones to come. */
  async *events(after = 0, { follow = false } = {}): AsyncGenerator<Event, void> {
    for (;;) {
      const fields = { after, wait: follow ? POLL_S : 0 };
      const { events, missed, lastSeq } = await this.transport.call<{
        events: Event[];
        missed: number;
        lastSeq: number;
      }>('GET', '/events', fields);
      if (missed && after)
        throw new PortholeError(
          `${missed} events are no longer kept; read the state again`,
          'events_missed',
        );
      yield* events;
      if (!follow) return;
      after = lastSeq;
    }
  }
}
