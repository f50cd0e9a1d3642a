/** What `commands` and `files` take, with the names of E2B. A time of 0 is no limit. */

export interface RequestOptions {
  /** The longest that the gateway may be silent. */
  requestTimeoutMs?: number;
  signal?: AbortSignal;
}

export interface CommandRequestOpts extends RequestOptions {
  /** After a person's turn, go on instead of throwing HumanInControl. */
  retry?: boolean;
}

export interface CommandConnectOpts extends CommandRequestOpts {
  onStdout?: (data: string) => unknown;
  onStderr?: (data: string) => unknown;
  /** A minute by default. Then `run` kills the command, and `connect` stops following it. */
  timeoutMs?: number;
}

export interface CommandStartOpts extends CommandConnectOpts {
  background?: boolean;
  cwd?: string;
  /** Only the user as whom the gateway runs commands. */
  user?: string;
  envs?: Record<string, string>;
  /** Keeps stdin open for `sendStdin`. */
  stdin?: boolean;
  /** Makes a background command wait until its output is read, so that none is dropped. */
  holdOutput?: boolean;
}

export interface FilesystemRequestOpts extends CommandRequestOpts {
  /** Only the user as whom the gateway runs commands. */
  user?: string;
}

export interface FilesystemReadOpts extends FilesystemRequestOpts {
  /** Changes nothing, since it only chooses how E2B sends the bytes. */
  gzip?: boolean;
  /** The longest wait for the next part of the file. */
  streamIdleTimeoutMs?: number;
}

export interface FilesystemWriteOpts extends FilesystemRequestOpts {
  /** These change nothing, since they only choose how E2B sends the bytes. */
  gzip?: boolean;
  useOctetStream?: boolean;
  /** Refused unless it is empty, since the gateway keeps none. */
  metadata?: Record<string, string>;
  /** With false, a file that exists is an error. */
  overwrite?: boolean;
}

export interface FilesystemListOpts extends FilesystemRequestOpts {
  depth?: number;
}

export interface WatchOpts extends FilesystemRequestOpts {
  /** A minute by default. */
  timeoutMs?: number;
  /** Called once, with the error that ended the watch if there was one. */
  onExit?: (error?: Error) => unknown;
  recursive?: boolean;
  includeEntry?: boolean;
  /** Changes nothing, since listing works on any mount. */
  allowNetworkMounts?: boolean;
}

export type FileData =
  | string
  | ArrayBuffer
  | ArrayBufferView
  | Blob
  | ReadableStream
  | AsyncIterable<Uint8Array | string>;

export interface WriteEntry {
  path: string;
  data: FileData;
}
