/** One command in the sandbox: its output as far as it has been read, its input and its end. */
import {
  CommandExitError,
  InvalidArgumentError,
  NotFoundError,
  PortholeError,
  TimeoutError,
  hasCode,
} from './errors.js';
import type { CommandConnectOpts, CommandRequestOpts, CommandStartOpts } from './options.js';
import { withoutTilde } from './paths.js';
import type { CommandResult } from './results.js';
import type { Sandbox } from './sandbox.js';
import { pause } from './timers.js';
import { type Fields, PATIENCE_S, POLL_S } from './transport.js';
import { asBytes } from './upload.js';

/** E2B's limit on a command, a connection to one, and a watch. */
export const DEFAULT_TIMEOUT_MS = 60_000;
/** In base64, this much input fits the API's limit of 1 MiB on a body. */
const STDIN_PART_BYTES = 512 * 1024;
/** How often input is offered again to a command that has not read what it has. */
const STDIN_RETRY_MS = 50;
/** The pauses before output is asked for again, when the gateway cannot be reached. */
const RECONNECT_PAUSES_MS = [100, 500, 2000];
/** How long an interrupted call spends on killing its command. */
const ABANDON_MS = 5000;
/** The signals that have a name in E2B's `error`, by their numbers on Linux. */
const SIGNAL_NAMES: Partial<Record<number, string>> = {
  1: 'hangup',
  2: 'interrupt',
  9: 'killed',
  15: 'terminated',
};

interface Description {
  id: string;
  pid: number;
  command: string | string[];
  cwd: string;
  running: boolean;
}

interface Output extends Description {
  exitCode: number | null;
  signal: number;
  timedOut: boolean;
  stdout: string;
  stderr: string;
  truncated: boolean;
  next: number;
}

/** The commands that run and those that ended lately, oldest first. */
export async function listCommands(
  sandbox: Sandbox,
  options: CommandRequestOpts,
): Promise<Description[]> {
  return (await sandbox.look<{ commands: Description[] }>('/commands', {}, options)).commands;
}

/** Whether the network or a proxy failed, so that the same request may succeed later. */
const isPassing = (error: unknown): boolean =>
  hasCode(error, 'unreachable', 'request_timeout') ||
  (hasCode(error, 'bad_answer') && (error as PortholeError).status >= 500);

function base64(bytes: Uint8Array): string {
  let text = '';
  for (let start = 0; start < bytes.length; start += 4096)
    text += String.fromCharCode(...bytes.subarray(start, start + 4096));
  return btoa(text);
}

export class Process {
  readonly pid: number;
  /** As of when the command was started or found. */
  readonly wasRunning: boolean;
  stdout = '';
  stderr = '';
  /** Undefined until the command has ended. */
  result?: CommandResult;
  /** The last error in asking for output, after which `follow` can go on. */
  lastFailure?: PortholeError;
  readonly #id: string;
  readonly #path: string;
  readonly #unread: ['onStdout' | 'onStderr', string][] = [];
  #after = 0;
  #isTruncated = false;
  #hasAnswer = false;
  /** Whether output was dropped after the first answer, which E2B would have delivered. */
  #hasGap = false;
  #hasTimedOut = false;
  #deadline = Infinity;

  private constructor(
    private readonly sandbox: Sandbox,
    { id, pid, running }: Description,
  ) {
    this.#id = id;
    this.#path = `/commands/${id}`;
    this.pid = pid;
    this.wasRunning = running;
  }

  static async start(
    sandbox: Sandbox,
    command: string | string[],
    options: CommandStartOpts,
  ): Promise<Process> {
    const { envs, cwd, stdin, timeoutMs = DEFAULT_TIMEOUT_MS, background, holdOutput } = options;
    if (typeof (stdin ?? false) !== 'boolean')
      throw new InvalidArgumentError('stdin is true or false; send input with sendStdin');
    await sandbox.checkUser(options);
    const fields = {
      command,
      env: envs,
      cwd: cwd ? withoutTilde(cwd) : undefined,
      keep_stdin_open: Boolean(stdin),
      timeout_s: timeoutMs / 1000,
      background: true,
      hold_output: Boolean(holdOutput) || !background,
    };
    const output = await sandbox.change<Output>('POST', '/commands', fields, options);
    const process = new Process(sandbox, output);
    process.#take(output);
    return process;
  }

  /** The latest command with that pid, which may have ended. */
  static async find(sandbox: Sandbox, pid: number, options: CommandRequestOpts): Promise<Process> {
    const found = (await listCommands(sandbox, options)).reverse().find((each) => each.pid === pid);
    if (!found) throw new NotFoundError(`no command has the pid ${pid}`, 'command_not_found');
    return new Process(sandbox, found);
  }

  stopFollowingAfter(timeoutMs = DEFAULT_TIMEOUT_MS): void {
    this.#deadline = performance.now() + (timeoutMs || Infinity);
  }

  /** Passes the output to the callbacks until the command has ended. */
  async follow(callbacks: CommandConnectOpts, signal?: AbortSignal): Promise<void> {
    for (;;) {
      signal?.throwIfAborted();
      const unread = this.#unread.shift();
      if (unread) await callbacks[unread[0]]?.(unread[1]);
      else if (this.result) return;
      else this.#take(await this.#poll(signal));
    }
  }

  /** Gives the result of a command that has ended, or throws how it failed. */
  outcome(): CommandResult {
    const { pid, stdout, stderr, result } = this;
    if (!result) throw new PortholeError('the handle was disconnected', 'disconnected');
    if (this.#hasGap)
      console.warn("some of a command's output was dropped; run it with holdOutput");
    if (this.#hasTimedOut) {
      const message = 'the command was killed at its `timeoutMs`; pass a longer one, or 0 for none';
      throw new TimeoutError(message, 'command_timeout', 0, { pid, stdout, stderr });
    }
    if (result.exitCode !== 0) throw new CommandExitError(result);
    return result;
  }

  async isRunning(options: CommandRequestOpts): Promise<boolean> {
    const commands = this.result ? [] : await listCommands(this.sandbox, options);
    return commands.some(({ id, running }) => id === this.#id && running);
  }

  async kill(options: CommandRequestOpts): Promise<void> {
    await this.sandbox.change('DELETE', this.#path, {}, options).catch((error: unknown) => {
      if (!(error instanceof NotFoundError)) throw error;
    });
  }

  /** Kills the command if that can be done at once, and never throws. */
  async abandon(): Promise<void> {
    if (this.result) return;
    await this.sandbox.transport
      .call('DELETE', this.#path, {}, { requestTimeoutMs: ABANDON_MS })
      .catch(() => undefined);
  }

  /** Sends input in parts. An error's `details.sent` counts the bytes that were taken. */
  async sendStdin(data: string | Uint8Array, options: CommandRequestOpts): Promise<void> {
    const bytes = asBytes(data);
    for (let sent = 0; sent < Math.max(bytes.length, 1); sent += STDIN_PART_BYTES) {
      const part = base64(bytes.subarray(sent, sent + STDIN_PART_BYTES));
      await this.#postStdin({ stdin_base64: part }, options).catch((error: unknown) => {
        if (error instanceof PortholeError) error.details.sent = sent;
        throw error;
      });
    }
  }

  closeStdin(options: CommandRequestOpts): Promise<void> {
    return this.#postStdin({ close: true }, options);
  }

  async #postStdin(fields: Fields, options: CommandRequestOpts): Promise<void> {
    const deadline =
      performance.now() + ((options.requestTimeoutMs ?? 1000 * PATIENCE_S) || Infinity);
    for (;;) {
      try {
        await this.sandbox.change('POST', `${this.#path}/stdin`, fields, options);
        return;
      } catch (error) {
        if (hasCode(error, 'stdin_closed') && !(await this.isRunning(options)))
          throw new NotFoundError(
            `the command with the pid ${this.pid} has ended`,
            'command_not_found',
          );
        if (!hasCode(error, 'stdin_full') || performance.now() > deadline) throw error;
      }
      await pause(STDIN_RETRY_MS, options.signal);
    }
  }

  async #poll(signal?: AbortSignal): Promise<Output> {
    for (const pausesMs = [...RECONNECT_PAUSES_MS]; ;) {
      const leftMs = Math.ceil(this.#deadline - performance.now());
      if (leftMs <= 0) {
        this.#deadline = Infinity;
        const message = 'the command still runs after the `timeoutMs` of connect; pass 0 for none';
        throw new TimeoutError(message, 'follow_timeout');
      }
      try {
        const fields = { after: this.#after, wait: Math.min(leftMs / 1000, POLL_S) };
        return await this.sandbox.look(this.#path, fields, { signal });
      } catch (error) {
        if (error instanceof PortholeError) this.lastFailure = error;
        const pauseMs = pausesMs.shift();
        if (!pauseMs || !isPassing(error)) throw error;
        await pause(pauseMs, signal);
      }
    }
  }

  #take({ stdout, stderr, next, truncated, running, exitCode, signal, timedOut }: Output): void {
    this.#after = next;
    this.#isTruncated ||= truncated;
    this.#hasGap ||= truncated && this.#hasAnswer;
    this.#hasAnswer = true;
    this.stdout += stdout;
    this.stderr += stderr;
    if (stdout) this.#unread.push(['onStdout', stdout]);
    if (stderr) this.#unread.push(['onStderr', stderr]);
    if (running) return;
    const error =
      exitCode === null ? `signal: ${SIGNAL_NAMES[signal] ?? signal}` : `exit status ${exitCode}`;
    this.#hasTimedOut = timedOut;
    this.result = {
      exitCode: exitCode ?? -1,
      error: exitCode === 0 ? undefined : error,
      stdout: this.stdout,
      stderr: this.stderr,
      truncated: this.#isTruncated,
    };
  }
}
