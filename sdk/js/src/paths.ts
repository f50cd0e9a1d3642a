/**
 * Paths and entries between JavaScript's forms and the API's. A byte of a name that is not UTF-8
 * appears in a string as a lone surrogate from U+DC80 to U+DCFF, as it does in Python.
 */
import { InvalidArgumentError } from './errors.js';
import { type EntryInfo, FileType } from './results.js';
import type { Fields } from './transport.js';

const ESCAPES = 0xdc00;

export interface Entry {
  name: string;
  path: string;
  pathHex: string | null;
  type: string;
  size: number;
  modified: string;
  mode: number;
  owner: string;
  group: string;
  symlinkTarget: string | null;
}

/** E2B's `~` is where relative paths start. */
export const withoutTilde = (path: string): string => path.replace(/^~(?=\/|$)/, '.');

function bytesOf(character: string): number[] {
  if (/[\udc80-\udcff]/u.test(character)) return [character.charCodeAt(0) - ESCAPES];
  if (/\p{Surrogate}/u.test(character))
    throw new InvalidArgumentError('a path cannot hold half of a character');
  return [...new TextEncoder().encode(character)];
}

/** The field that names a path: as it is if it is plain ASCII, and otherwise in hex. */
export function pathField(path: string, name = 'path'): Fields {
  const text = withoutTilde(path);
  if (/^[ -~]*$/.test(text)) return { [name]: text };
  const bytes = Array.from(text).flatMap(bytesOf);
  return { [`${name}_hex`]: bytes.map((byte) => byte.toString(16).padStart(2, '0')).join('') };
}

/** In hex: what has the shape of a character of several bytes, or else one byte. */
const SEQUENCE = /[cd].[89ab].|e.(?:[89ab].){2}|f[0-7](?:[89ab].){3}|../gi;

function decodePath(hex: string): string {
  return hex.replace(SEQUENCE, (sequence) => {
    try {
      return decodeURIComponent(sequence.replace(/../g, '%$&'));
    } catch {
      return sequence.replace(/../g, (byte) => String.fromCharCode(ESCAPES + parseInt(byte, 16)));
    }
  });
}

/** The absolute path that a link at `path` names. */
function resolveTarget(path: string, target: string): string {
  const names = [];
  for (const name of (target.startsWith('/') ? target : `${path}/../${target}`).split('/')) {
    if (name === '..') names.pop();
    else if (name && name !== '.') names.push(name);
  }
  return `/${names.join('/')}`;
}

export function readEntry(entry: Entry): EntryInfo {
  const { size, mode, owner, group } = entry;
  const path = entry.pathHex ? decodePath(entry.pathHex) : entry.path;
  const isLink = entry.symlinkTarget !== null;
  const other = isLink ? FileType.SYMLINK : undefined;
  const type = entry.type === 'file' ? FileType.FILE : entry.type === 'dir' ? FileType.DIR : other;
  const letter = isLink ? 'L' : type === FileType.DIR ? 'd' : '-';
  const rights = 'rwxrwxrwx'.replace(/./g, (right, i: number) =>
    mode & (0o400 >> i) ? right : '-',
  );
  return {
    name: entry.pathHex ? path.slice(path.lastIndexOf('/') + 1) : entry.name,
    type,
    path,
    size,
    mode,
    permissions: letter + rights,
    owner,
    group,
    modifiedTime: new Date(entry.modified),
    symlinkTarget: entry.symlinkTarget ? resolveTarget(path, entry.symlinkTarget) : undefined,
  };
}
