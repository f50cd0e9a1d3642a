import type { CommandResult } from './results.js';

export interface ErrorDetails {
  completed?: number;
  typed?: number;
  pid?: number;
  /** Of a command that timed out. */
  stdout?: string;
  stderr?: string;
  /** How many bytes of input a command had been given. */
  sent?: number;
}

/** `code` is the API's, or the client's own with a `status` of 0. */
export class PortholeError extends Error {
  override name = 'PortholeError';
  /** A CommandHandle, if `commands.run` lost sight of a command that goes on. */
  declare handle?: {
    readonly pid: number;
    wait(): Promise<CommandResult>;
    kill(): Promise<boolean>;
  };

  constructor(
    message: string,
    readonly code: string,
    readonly status = 0,
    readonly details: ErrorDetails = {},
    options?: ErrorOptions,
  ) {
    super(message, options);
  }

  /** E2B's name for `status`. */
  get statusCode(): number | undefined {
    return this.status || undefined;
  }
}

/** A person took a turn, so the screen may have changed. */
export class HumanInControl extends PortholeError {
  override name = 'HumanInControl';
  /** False if they were still driving when the wait ran out. */
  handedBack = false;
  /** How many actions of the batch had run, and how many characters of the next. */
  readonly completed = this.details.completed ?? 0;
  readonly typed = this.details.typed ?? 0;
}

/** A command, a watch or a request ran out of time. */
export class TimeoutError extends PortholeError {
  override name = 'TimeoutError';
}

/** An argument is wrong, or cannot be honoured. */
export class InvalidArgumentError extends PortholeError {
  override name = 'InvalidArgumentError';

  constructor(message: string, code = 'bad_request', status = 0, details: ErrorDetails = {}) {
    super(message, code, status, details);
  }
}

/** There is no such command or file. */
export class NotFoundError extends PortholeError {
  override name = 'NotFoundError';
}

/** There is no such file or folder. */
export class FileNotFoundError extends NotFoundError {
  override name = 'FileNotFoundError';
}

/** The sandbox's disk is full. */
export class NotEnoughSpaceError extends PortholeError {
  override name = 'NotEnoughSpaceError';
}

/** The gateway does not know the token. */
export class AuthenticationError extends PortholeError {
  override name = 'AuthenticationError';
}

/** Too many commands run, or a command has too much input that it has not read. */
export class RateLimitError extends PortholeError {
  override name = 'RateLimitError';
}

/** A command ended with a code other than 0. The error is also the command's result. */
export class CommandExitError extends PortholeError implements CommandResult {
  override name = 'CommandExitError';
  readonly exitCode: number;
  readonly error?: string;
  readonly stdout: string;
  readonly stderr: string;
  readonly truncated: boolean;

  constructor(result: CommandResult) {
    super(result.error ?? 'the command failed', 'command_exited');
    this.exitCode = result.exitCode;
    this.error = result.error;
    this.stdout = result.stdout;
    this.stderr = result.stderr;
    this.truncated = result.truncated;
  }
}

const E2B_CLASSES = new Map<string | number, typeof PortholeError>([
  ['command_failed', InvalidArgumentError],
  ['command_not_found', NotFoundError],
  ['file_exists', InvalidArgumentError],
  ['file_not_found', FileNotFoundError],
  ['not_a_file', InvalidArgumentError],
  ['not_a_folder', InvalidArgumentError],
  [400, InvalidArgumentError],
  [401, AuthenticationError],
  [429, RateLimitError],
  [507, NotEnoughSpaceError],
]);

export const hasE2bErrors = (path: string): boolean => /^\/(commands|files)/.test(path);

/** The class for that refusal by that route. */
export function errorClass(path: string, status: number, code: string): typeof PortholeError {
  if (status === 423) return HumanInControl;
  if (!hasE2bErrors(path)) return PortholeError;
  return E2B_CLASSES.get(code) ?? E2B_CLASSES.get(status) ?? PortholeError;
}

export const hasCode = (error: unknown, ...codes: string[]): boolean =>
  error instanceof PortholeError && codes.includes(error.code);
