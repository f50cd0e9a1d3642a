/** What `commands` and `files` give, with the names and the fields of E2B. */

export interface CommandResult {
  /** -1 if a signal ended the command. */
  exitCode: number;
  /** How the command failed. */
  error?: string;
  stdout: string;
  stderr: string;
  /** Whether output was dropped before it was read. Only a background command's can be. */
  truncated: boolean;
}

export interface ProcessInfo {
  pid: number;
  /** Never set. */
  tag?: string;
  cmd: string;
  args: string[];
  /** Always empty, since the gateway does not give a command's environment away. */
  envs: Record<string, string>;
  cwd?: string;
}

export enum FileType {
  FILE = 'file',
  DIR = 'dir',
  /** A link that leads to neither. Any other link has the type of its target. */
  SYMLINK = 'symlink',
}

export interface WriteInfo {
  name: string;
  /** Missing for a pipe, a socket or a device. */
  type?: FileType;
  path: string;
  /** Never set, since the gateway keeps none. */
  metadata?: Record<string, string>;
}

export interface EntryInfo extends WriteInfo {
  size: number;
  mode: number;
  /** As in '-rw-r--r--'. */
  permissions: string;
  owner: string;
  group: string;
  modifiedTime: Date;
  /** An absolute path. */
  symlinkTarget?: string;
}

export enum FilesystemEventType {
  CHMOD = 'chmod',
  CREATE = 'create',
  REMOVE = 'remove',
  /** Never reported: a rename shows as REMOVE and CREATE. */
  RENAME = 'rename',
  WRITE = 'write',
}

export interface FilesystemEvent {
  /** The path below the watched folder. */
  name: string;
  type: FilesystemEventType;
  entry?: EntryInfo;
}
