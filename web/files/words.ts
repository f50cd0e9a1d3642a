/** What the view says of files and transfers. */
import type { Entry } from './client';
import { isUnfinished, printable } from './names';
import type { Direction, Transfer } from './transfers';

/** By a FileError's code. The first three are the view's own. */
const CAUSES: Record<string, string> = {
  network: 'The connection broke.',
  unreadable: 'This device cannot read it. Choose it again.',
  is_folder: 'It is a folder. Send the files in it, or a zip of it.',
  disk_full: 'The sandbox’s disk is full.',
  upload_stalled: 'The connection was too slow.',
  not_driving: 'You are not driving.',
  unauthorized: 'This link no longer allows files.',
  permission_denied: 'The sandbox does not permit that.',
  outside_root: 'It is outside the shared folder.',
  file_not_found: 'It is no longer there.',
  bad_request: 'The sandbox cannot take that name.',
  http_413: 'It is too large for a proxy on the way.',
};

export function describeFailure(code = 'unknown'): string {
  return CAUSES[code] ?? `The sandbox could not do it (${code}).`;
}

export function describeSize(bytes: number): string {
  const units = ['B', 'kB', 'MB', 'GB', 'TB'];
  let [value, unit] = [bytes, 0];
  for (; value >= 999.5 && unit < units.length - 1; unit++) value /= 1000;
  return `${value.toFixed(unit && value < 9.95 ? 1 : 0)} ${units[unit] ?? ''}`;
}

export const countFiles = (count: number): string => `${count} ${count === 1 ? 'file' : 'files'}`;

export function describeEntry({ name, type, size, modified }: Entry): string {
  if (type === 'dir') return 'Folder';
  if (type === 'other') return 'Not a file';
  if (isUnfinished(name)) return `Still downloading · ${describeSize(size)}`;
  const date = new Date(modified);
  const isToday = date.toDateString() === new Date().toDateString();
  const when = date.toLocaleString([], isToday ? { timeStyle: 'short' } : { dateStyle: 'medium' });
  return `${describeSize(size)} · ${when}`;
}

export function describeTransfer(transfer: Transfer): string {
  const { direction, phase, moved, size, entry, name } = transfer;
  const isUp = direction === 'up';
  switch (phase) {
    case 'waiting':
      return 'Waiting';
    case 'moving':
      return `${isUp ? 'Sending' : 'Fetching'} ${describeSize(moved)} of ${describeSize(size)}`;
    case 'failed':
      return `${isUp ? 'Not sent' : 'Not fetched'}. ${describeFailure(transfer.failure)}`;
    case 'cancelled':
      // Bytes that have left the browser cannot be called back.
      return isUp && moved && moved === size ? 'Cancelled, but it may have arrived.' : 'Cancelled';
    case 'done':
      if (!isUp || !entry) return 'Handed to your browser’s downloads';
      return `${entry.name === name ? 'Sent to' : 'Renamed, and sent to'} ${printable(entry.path)}`;
  }
}

/** Counts the transfers that did not finish, and names none. It is empty if there are none. */
export function describeLoss(lost: Direction[]): string {
  const sentence = (direction: Direction, verb: string): string[] => {
    const { length } = lost.filter((each) => each === direction);
    return length ? [`${countFiles(length)} ${length === 1 ? 'was' : 'were'} not ${verb}.`] : [];
  };
  return [...sentence('up', 'sent to the sandbox'), ...sentence('down', 'fetched')].join(' ');
}
