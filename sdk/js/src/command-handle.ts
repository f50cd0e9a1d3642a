/** The handle of a background command. */
import type { CommandConnectOpts, CommandRequestOpts } from './options.js';
import type { Process } from './process.js';
import type { CommandResult } from './results.js';
import { abortWith, pause } from './timers.js';

interface Following {
  controller: AbortController;
  ended: Promise<void>;
}

/** Follows a command and passes its output to the callbacks, which keeps Node from exiting. */
export class CommandHandle {
  readonly #process: Process;
  readonly #options: CommandConnectOpts;
  #following?: Following;

  constructor(process: Process, options: CommandConnectOpts, followsAtOnce = true) {
    this.#process = process;
    this.#options = options;
    if (followsAtOnce) this.#follow();
  }

  get pid(): number {
    return this.#process.pid;
  }

  /** As far as it has been read. */
  get stdout(): string {
    return this.#process.stdout;
  }

  get stderr(): string {
    return this.#process.stderr;
  }

  /** Undefined until the command has ended. */
  get exitCode(): number | undefined {
    return this.#process.result?.exitCode;
  }

  get error(): string | undefined {
    return this.#process.result?.error;
  }

  /**
   * Gives the result, or throws CommandExitError or TimeoutError. After any other error, or after
   * `disconnect`, it goes on from where the output stopped.
   */
  async wait(): Promise<CommandResult> {
    const following = this.#following ?? this.#follow();
    try {
      await following.ended;
    } finally {
      if (this.#following === following) this.#following = undefined;
    }
    return this.#process.outcome();
  }

  /** Stops following the command, which goes on. */
  disconnect(): Promise<void> {
    const following = this.#following;
    this.#following = undefined;
    following?.controller.abort();
    return Promise.resolve();
  }

  /** Kills the command and its children. Gives false if it had ended. */
  async kill(options: CommandRequestOpts = {}): Promise<boolean> {
    const wasRunning = await this.#process.isRunning(options);
    if (wasRunning) await this.#process.kill(options);
    return wasRunning;
  }

  /** Needs a command that was run with `stdin: true`. */
  sendStdin(data: string | Uint8Array, options: CommandRequestOpts = {}): Promise<void> {
    return this.#process.sendStdin(data, options);
  }

  closeStdin(options: CommandRequestOpts = {}): Promise<void> {
    return this.#process.closeStdin(options);
  }

  #follow(): Following {
    const { signal } = this.#options;
    const controller = new AbortController();
    const leaveCaller = abortWith(controller, signal);
    // The first callback comes only after the caller has the handle, which it may use.
    const ended = pause(0, controller.signal)
      .then(() => this.#process.follow(this.#options, controller.signal))
      .catch((error: unknown) => {
        if (signal?.aborted || !controller.signal.aborted) throw error;
      })
      .finally(leaveCaller);
    ended.catch(() => undefined); // `wait` reports it, if anyone waits
    return (this.#following = { controller, ended });
  }
}
