/** The page in the sandbox's browser: read as numbered text, and operated by those numbers. */
import { type Hands, scrollBy } from './hands.js';
import type { Button, Direction, ElementOptions, PageText, ReadOptions } from './models.js';
import { withoutTilde } from './paths.js';
import type { Fields, Transport } from './transport.js';
import type { Turns } from './turns.js';

/** The longest that the gateway takes to start the browser, load a page and read it. */
const PAGE_S = 90;

const readFields = ({ scope, find, settleMs }: ReadOptions): Fields => ({
  scope,
  find,
  settle_ms: settleMs,
});

/** Needs a gateway with --browser. An `element` is the number in brackets on a line of the text. */
export class Page {
  constructor(
    private readonly transport: Transport,
    private readonly turns: Turns,
    private readonly hands: Hands,
    private readonly retry: boolean,
  ) {}

  /** Reads the tab that is in front. It waits out a private turn. */
  read(options: ReadOptions = {}): Promise<PageText> {
    return this.turns.look(() =>
      this.transport.call('GET', '/page', readFields(options), { takesS: PAGE_S }),
    );
  }

  /** Opens the URL, and reads the page once it has settled. */
  goto(
    url: string,
    options: ReadOptions & { newTab?: boolean; retry?: boolean } = {},
  ): Promise<PageText> {
    return this.#navigate({ url, new_tab: options.newTab }, options, options.retry ?? this.retry);
  }

  /** Like `forward`, `reload` and `close`, it is never retried: the person may have gone elsewhere. */
  back(options?: ReadOptions): Promise<PageText> {
    return this.#navigate({ go: 'back' }, options);
  }

  forward(options?: ReadOptions): Promise<PageText> {
    return this.#navigate({ go: 'forward' }, options);
  }

  reload(options?: ReadOptions): Promise<PageText> {
    return this.#navigate({ go: 'reload' }, options);
  }

  /** Closes the tab, and reads the one that comes to the front. */
  close(options?: ReadOptions): Promise<PageText> {
    return this.#navigate({ go: 'close' }, options);
  }

  click(
    element: number,
    { button, count, ...options }: ElementOptions & { button?: Button; count?: number } = {},
  ): Promise<void> {
    return this.hands.act([{ type: 'click', element, button, count }], options);
  }

  /** Types at the end of the field's text, or with `clear` in its place. */
  type(
    element: number,
    text: string,
    { clear, ...options }: ElementOptions & { clear?: boolean } = {},
  ): Promise<void> {
    return this.hands.act([{ type: 'type', element, text, clear }], options);
  }

  /** Chooses the option of a drop-down that has this label or value. */
  select(element: number, option: string, options?: ElementOptions): Promise<void> {
    return this.hands.act([{ type: 'select', element, option }], options);
  }

  /** Gives files below --files-root to a file field, or to a button that opens a file chooser. */
  upload(element: number, paths: string | string[], options?: ElementOptions): Promise<void> {
    const all = [paths].flat().map(withoutTilde);
    return this.hands.act([{ type: 'upload', element, paths: all }], options);
  }

  /** Moves the pointer onto the element. */
  move(element: number, options?: ElementOptions): Promise<void> {
    return this.hands.act([{ type: 'move', element }], options);
  }

  /** Turns the wheel over the element, as `Porthole.scroll` does at the pointer. */
  async scroll(
    element: number,
    direction: Direction | number = 'down',
    amount = 1,
    options?: ElementOptions,
  ): Promise<void> {
    await this.hands.act([{ ...scrollBy(direction, amount), element }], options);
  }

  #navigate(where: Fields, options: ReadOptions = {}, retry = false): Promise<PageText> {
    const fields = { ...where, ...readFields(options) };
    return this.turns.act(
      () => this.transport.call('POST', '/page', fields, { takesS: PAGE_S }),
      () => retry,
    );
  }
}
