/** What `commands` and `files` share: requests that heed a person's turn, and the one user. */
import { InvalidArgumentError, hasCode } from './errors.js';
import type { CommandRequestOpts, FilesystemRequestOpts } from './options.js';
import type { Fields, Transport } from './transport.js';
import type { Turns } from './turns.js';
import type { Upload } from './upload.js';

export class Sandbox {
  #user?: string;

  constructor(
    readonly transport: Transport,
    readonly turns: Turns,
    private readonly retry: boolean,
  ) {}

  /** Makes a GET, after any private turn. */
  look<Result>(
    path: string,
    fields: Fields,
    { requestTimeoutMs, signal }: CommandRequestOpts,
  ): Promise<Result> {
    return this.turns.look(
      () => this.transport.call('GET', path, fields, { requestTimeoutMs, signal }),
      signal,
    );
  }

  /** Makes a request that any turn holds up. It is repeated afterwards only with `retry`. */
  change<Result>(
    method: string,
    path: string,
    fields: Fields,
    { requestTimeoutMs, signal, retry = this.retry }: CommandRequestOpts,
    upload?: Upload,
  ): Promise<Result> {
    return this.turns.act(
      () => this.transport.call(method, path, fields, { requestTimeoutMs, signal, upload }),
      ({ details }) => retry && !details.pid && upload?.canRepeat !== false,
      signal,
    );
  }

  /** Throws unless `user` is missing, or is the user as whom the gateway runs commands. */
  async checkUser({ user, ...options }: FilesystemRequestOpts): Promise<void> {
    if (user == null) return;
    try {
      const fields = { command: ['id', '-un'] };
      this.#user ??= (
        await this.change<{ stdout: string }>('POST', '/commands', fields, options)
      ).stdout.trim();
    } catch (error) {
      if (!hasCode(error, 'commands_off', 'command_failed')) throw error;
      throw new InvalidArgumentError(
        `cannot tell whether the gateway acts as '${user}'; leave \`user\` out`,
      );
    }
    if (user !== this.#user)
      throw new InvalidArgumentError(
        `the gateway acts as '${this.#user}', and cannot act as '${user}'; see --run-as`,
      );
  }
}
