/** Commands in the sandbox, with the methods of E2B's `commands`. */
import { CommandHandle } from './command-handle.js';
import { NotFoundError } from './errors.js';
import type { CommandConnectOpts, CommandRequestOpts, CommandStartOpts } from './options.js';
import { Process, listCommands } from './process.js';
import type { CommandResult, ProcessInfo } from './results.js';
import type { Sandbox } from './sandbox.js';

type Command = string | string[];

export class Commands {
  readonly supportsStdinClose = true;

  constructor(private readonly sandbox: Sandbox) {}

  /**
   * Runs a string with `bash -lc`, or a list with no shell. In the foreground it gives all of the
   * output, and throws CommandExitError unless the exit code is 0. If the signal aborts or a
   * callback throws, it kills the command, since nobody will read its output. In the background
   * the gateway keeps the last 1 MiB of output that has not been read.
   */
  run(cmd: Command, options?: CommandStartOpts & { background?: false }): Promise<CommandResult>;
  run(cmd: Command, options: CommandStartOpts & { background: true }): Promise<CommandHandle>;
  run(cmd: Command, options?: CommandStartOpts): Promise<CommandHandle | CommandResult>;
  async run(cmd: Command, options: CommandStartOpts = {}): Promise<CommandHandle | CommandResult> {
    const process = await Process.start(this.sandbox, cmd, options);
    if (options.background) return new CommandHandle(process, options);
    try {
      await process.follow(options, options.signal);
    } catch (error) {
      if (process.lastFailure && error === process.lastFailure)
        process.lastFailure.handle = new CommandHandle(process, options, false);
      else await process.abandon();
      throw error;
    }
    return process.outcome();
  }

  /** Follows a command from the oldest output that is kept. */
  async connect(pid: number, options: CommandConnectOpts = {}): Promise<CommandHandle> {
    const process = await Process.find(this.sandbox, pid, options);
    process.stopFollowingAfter(options.timeoutMs);
    return new CommandHandle(process, options);
  }

  /** The commands that are running. */
  async list(options: CommandRequestOpts = {}): Promise<ProcessInfo[]> {
    const commands = await listCommands(this.sandbox, options);
    return commands
      .filter(({ running }) => running)
      .map(({ pid, command, cwd }) => {
        const [cmd = '', ...args] =
          typeof command === 'string' ? ['/bin/bash', '-l', '-c', command] : command;
        return { pid, cmd, args, envs: {}, cwd };
      });
  }

  /** Kills a command and its children. Gives false if no command with that pid runs. */
  async kill(pid: number, options: CommandRequestOpts = {}): Promise<boolean> {
    const process = await Process.find(this.sandbox, pid, options).catch((error: unknown) => {
      if (!(error instanceof NotFoundError)) throw error;
    });
    if (!process?.wasRunning) return false;
    await process.kill(options);
    return true;
  }

  /** Needs a command that was run with `stdin: true`. */
  async sendStdin(
    pid: number,
    data: string | Uint8Array,
    options: CommandRequestOpts = {},
  ): Promise<void> {
    await (await Process.find(this.sandbox, pid, options)).sendStdin(data, options);
  }

  async closeStdin(pid: number, options: CommandRequestOpts = {}): Promise<void> {
    await (await Process.find(this.sandbox, pid, options)).closeStdin(options);
  }
}
