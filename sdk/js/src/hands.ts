/** Mouse, keyboard and programs: all that has to wait while a person drives. */
import { hasCode } from './errors.js';
import type {
  Action,
  ActionOptions,
  Button,
  Dialect,
  Direction,
  Launched,
  Observation,
  PlanOptions,
  Point,
} from './models.js';
import type { Transport } from './transport.js';
import type { Turns } from './turns.js';

/** Long text in a slow program takes its time. The gateway ends a batch that is stuck. */
const BATCH_S = 3600;

export interface LaunchOptions {
  /** How long to wait for its window. */
  waitS?: number;
  retry?: boolean;
}

/** The action that turns the wheel. A number in place of a direction is positive for up. */
export function scrollBy(
  direction: Direction | number,
  amount: number,
): { type: 'scroll'; amount: number; horizontal: boolean } {
  const signs: Partial<Record<string, number>> = { up: 1, left: 1, down: -1, right: -1 };
  const sign = signs[direction];
  if (typeof direction === 'string' && !sign)
    throw new TypeError(`direction must be up, down, left or right, not '${direction}'`);
  const horizontal = direction === 'left' || direction === 'right';
  return { type: 'scroll', amount: sign ? sign * amount : Number(direction), horizontal };
}

/**
 * The action that types what is left of a text, without clearing the field a second time. There is
 * none if a Tab or an Enter has left the action's element, where the rest does not belong.
 */
function restOfTyping(
  { text, element }: Action & { type: 'type' },
  typed: number,
): Action | undefined {
  const characters = Array.from(text);
  if (element !== undefined && /[\t\r\n]/.test(characters.slice(0, typed).join('')))
    return undefined;
  return { type: 'type', element, text: characters.slice(typed).join('') };
}

/** After a person's turn, each method throws HumanInControl, or with `retry` goes on. */
export class Hands {
  constructor(
    protected readonly transport: Transport,
    protected readonly turns: Turns,
    private readonly retry: boolean,
  ) {}

  wait(ms: number): Promise<void> {
    return new Promise((resolve) => setTimeout(resolve, ms));
  }

  /** Runs a batch of the API's actions. A retry leaves out what had already run. */
  async act(
    actions: Action[],
    { windowId, size, epoch, retry = this.retry }: ActionOptions = {},
  ): Promise<void> {
    const left = [...actions];
    await this.turns.act(
      () =>
        this.transport.call(
          'POST',
          '/input',
          { actions: left, window: windowId, size, epoch },
          { takesS: BATCH_S },
        ),
      ({ completed, typed }) => {
        left.splice(0, completed);
        if (typed && left[0]?.type === 'type') {
          const rest = restOfTyping(left[0], typed);
          if (!rest) return false;
          left[0] = rest;
        }
        return retry;
      },
    );
  }

  /** Runs an action as the model wrote it. It is never retried, since the model has to look again. */
  computer(
    dialect: Dialect,
    action: object,
    { size, epoch, settleMs }: PlanOptions & { settleMs?: number } = {},
  ): Promise<Observation> {
    const fields = { dialect, action, size, epoch, settle_ms: settleMs };
    return this.turns.act(
      () => this.transport.call('POST', '/computer', fields, { takesS: BATCH_S }),
      () => false,
    );
  }

  click(
    x?: number,
    y?: number,
    { button, count, ...options }: ActionOptions & { button?: Button; count?: number } = {},
  ): Promise<void> {
    return this.act([{ type: 'click', x, y, button, count }], options);
  }

  leftClick(x?: number, y?: number, options?: ActionOptions): Promise<void> {
    return this.click(x, y, options);
  }

  rightClick(x?: number, y?: number, options?: ActionOptions): Promise<void> {
    return this.click(x, y, { ...options, button: 'right' });
  }

  middleClick(x?: number, y?: number, options?: ActionOptions): Promise<void> {
    return this.click(x, y, { ...options, button: 'middle' });
  }

  doubleClick(x?: number, y?: number, options?: ActionOptions): Promise<void> {
    return this.click(x, y, { ...options, count: 2 });
  }

  moveMouse(x: number, y: number, options?: ActionOptions): Promise<void> {
    return this.act([{ type: 'move', x, y }], options);
  }

  mousePress(button?: Button, options?: ActionOptions): Promise<void> {
    return this.act([{ type: 'mouse_down', button }], options);
  }

  mouseRelease(button?: Button, options?: ActionOptions): Promise<void> {
    return this.act([{ type: 'mouse_up', button }], options);
  }

  drag(from: Point, to: Point, options?: ActionOptions): Promise<void> {
    return this.act([{ type: 'drag', from, to }], options);
  }

  /** As `scroll('up', 3)`, or as `scroll(3)`, where positive is up. */
  async scroll(
    direction: Direction | number = 'down',
    amount = 1,
    options?: ActionOptions,
  ): Promise<void> {
    await this.act([scrollBy(direction, amount)], options);
  }

  /** Exact with no delay. `chunkSize` is taken for E2B's sake, and changes nothing. */
  async write(
    text: string,
    { delayInMs, ...options }: ActionOptions & { delayInMs?: number; chunkSize?: number } = {},
  ): Promise<void> {
    for (const part of delayInMs ? text.replaceAll('\r\n', '\n') : [text]) {
      await this.act([{ type: 'type', text: part }], options);
      if (delayInMs) await this.wait(delayInMs);
    }
  }

  /** As 'enter', 'ctrl+c' or ['ctrl', 'c']. */
  press(key: string | string[], options?: ActionOptions): Promise<void> {
    return this.act([{ type: 'key', keys: [key].flat().join('+') }], options);
  }

  async setClipboard(
    text: string,
    { retry = this.retry }: { retry?: boolean } = {},
  ): Promise<void> {
    await this.turns.act(
      () => this.transport.call('PUT', '/clipboard', { text }),
      () => retry,
    );
  }

  /** A program, a desktop file's name, or a list of a program and its arguments. */
  async launch(
    application: string | string[],
    uri?: string,
    { waitS = 0, retry = this.retry }: LaunchOptions = {},
  ): Promise<Launched> {
    const start = (...command: string[]): Promise<Launched> =>
      this.turns.act(
        () => this.transport.call('POST', '/launch', { command, wait_s: waitS }, { takesS: waitS }),
        ({ details }) => retry && !details.pid,
      );
    const command = [application, uri || []].flat();
    try {
      return await start(...command);
    } catch (failure) {
      const isName = typeof application === 'string' && /^\w[^/]*$/.test(application);
      if (!isName || !hasCode(failure, 'launch_failed')) throw failure;
      return start('gtk-launch', ...command).catch((second: unknown) => {
        throw hasCode(second, 'launch_failed', 'program_exited') ? failure : second;
      });
    }
  }

  /** With the sandbox's xdg-open. */
  open(fileOrUrl: string, options?: LaunchOptions): Promise<Launched> {
    return this.launch('xdg-open', fileOrUrl.replace(/^-/, './-'), options);
  }
}
