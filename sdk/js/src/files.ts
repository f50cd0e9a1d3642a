/** Files in the sandbox, with the methods of E2B's `files`. */
import { downloadReader, downloadStream } from './download.js';
import { InvalidArgumentError, hasCode } from './errors.js';
import { readAll } from './exchange.js';
import type {
  FileData,
  FilesystemListOpts,
  FilesystemReadOpts,
  FilesystemRequestOpts,
  FilesystemWriteOpts,
  WatchOpts,
  WriteEntry,
} from './options.js';
import { type Entry, pathField, readEntry } from './paths.js';
import type { EntryInfo, WriteInfo } from './results.js';
import type { Sandbox } from './sandbox.js';
import { Upload } from './upload.js';
import { type OnEvent, WatchHandle, listFolder } from './watch.js';

/** A relative path, or one that starts with `~/`, is below the gateway's --files-root. */
export class Files {
  constructor(private readonly sandbox: Sandbox) {}

  /** Reads a file, whole or as a stream. A download that is cut short throws. */
  read(path: string, options?: FilesystemReadOpts & { format?: 'text' }): Promise<string>;
  read(path: string, options: FilesystemReadOpts & { format: 'bytes' }): Promise<Uint8Array>;
  read(path: string, options: FilesystemReadOpts & { format: 'blob' }): Promise<Blob>;
  read(
    path: string,
    options: FilesystemReadOpts & { format: 'stream' },
  ): Promise<ReadableStream<Uint8Array>>;
  async read(
    path: string,
    options: FilesystemReadOpts & { format?: string } = {},
  ): Promise<unknown> {
    const { format = 'text', requestTimeoutMs, signal } = options;
    if (!['text', 'bytes', 'blob', 'stream'].includes(format))
      throw new InvalidArgumentError(`format must be text, bytes, blob or stream, not '${format}'`);
    await this.#checkReader(options);
    const { transport, turns } = this.sandbox;
    const exchange = await turns.look(
      () => transport.open('GET', '/files', pathField(path), { requestTimeoutMs, signal }),
      signal,
    );
    exchange.timeoutMs = options.streamIdleTimeoutMs ?? exchange.timeoutMs;
    if (format === 'stream') return downloadStream(exchange);
    const bytes = await readAll(downloadReader(exchange));
    if (format === 'text') return new TextDecoder().decode(bytes);
    return format === 'blob' ? new Blob([bytes as BlobPart]) : bytes;
  }

  /**
   * Writes a file whole or not at all, and makes missing folders. A stream that a person's turn
   * interrupts is not retried.
   */
  write(path: string, data: FileData, options?: FilesystemWriteOpts): Promise<WriteInfo>;
  write(files: WriteEntry[], options?: FilesystemWriteOpts): Promise<WriteInfo[]>;
  async write(
    target: string | WriteEntry[],
    data?: FileData | FilesystemWriteOpts,
    options: FilesystemWriteOpts = {},
  ): Promise<WriteInfo | WriteInfo[]> {
    if (Array.isArray(target))
      return this.writeFiles(target, data as FilesystemWriteOpts | undefined);
    if (Object.keys(options.metadata ?? {}).length > 0)
      throw new InvalidArgumentError('the gateway keeps no metadata with a file');
    const upload = new Upload(data as FileData);
    await this.sandbox.checkUser(options);
    const fields = { ...pathField(target), overwrite: options.overwrite };
    const made = await this.sandbox.change<Entry | undefined>(
      'PUT',
      '/files',
      fields,
      options,
      upload,
    );
    const { name, type, path } = made ? readEntry(made) : await this.getInfo(target, options);
    return { name, type, path };
  }

  /** Writes the files in order, and stops at the first that fails. */
  async writeFiles(files: WriteEntry[], options?: FilesystemWriteOpts): Promise<WriteInfo[]> {
    const written = [];
    for (const { path, data } of files) written.push(await this.write(path, data, options));
    return written;
  }

  /** The files, folders and links in a folder, down to `depth`. */
  async list(path: string, options: FilesystemListOpts = {}): Promise<EntryInfo[]> {
    await this.#checkReader(options);
    const entries = await listFolder(this.sandbox, path, options.depth ?? 1, options);
    return [...entries.values()].filter(({ type }) => type);
  }

  async exists(path: string, options?: FilesystemRequestOpts): Promise<boolean> {
    try {
      await this.getInfo(path, options);
      return true;
    } catch (error) {
      if (hasCode(error, 'file_not_found', 'not_a_folder')) return false;
      throw error;
    }
  }

  async getInfo(path: string, options: FilesystemRequestOpts = {}): Promise<EntryInfo> {
    await this.#checkReader(options);
    return readEntry(await this.sandbox.look('/files/info', pathField(path), options));
  }

  /** Removes a file, or a folder with all that is in it. A missing one is no error. */
  async remove(
    path: string,
    { recursive = true, ...options }: FilesystemRequestOpts & { recursive?: boolean } = {},
  ): Promise<void> {
    await this.sandbox.checkUser(options);
    try {
      await this.sandbox.change('DELETE', '/files', { ...pathField(path), recursive }, options);
    } catch (error) {
      if (!hasCode(error, 'file_not_found')) throw error;
    }
  }

  /** Moves a file or a folder. Missing folders are made, and a file is replaced. */
  async rename(
    oldPath: string,
    newPath: string,
    options: FilesystemRequestOpts = {},
  ): Promise<EntryInfo> {
    await this.sandbox.checkUser(options);
    const fields = { ...pathField(oldPath), ...pathField(newPath, 'to') };
    return readEntry(await this.sandbox.change('POST', '/files/move', fields, options));
  }

  /** Makes a folder and those above it. Gives false if it was there. */
  async makeDir(path: string, options: FilesystemRequestOpts = {}): Promise<boolean> {
    await this.sandbox.checkUser(options);
    const made = await this.sandbox.change<Entry | undefined>(
      'POST',
      '/files/folder',
      pathField(path),
      options,
    );
    return made !== undefined;
  }

  /** Reports changes in a folder, by listing it again and again. */
  async watchDir(path: string, onEvent: OnEvent, options: WatchOpts = {}): Promise<WatchHandle> {
    await this.#checkReader(options);
    return WatchHandle.start(this.sandbox, path, onEvent, options);
  }

  /** A call that only looks goes on after a person's turn. */
  #checkReader(options: FilesystemRequestOpts): Promise<void> {
    return this.sandbox.checkUser({ ...options, retry: true });
  }
}
