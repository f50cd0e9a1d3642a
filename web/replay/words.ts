/** The words for times, and for the lines of a timeline. */

export type Line = Record<string, unknown>;

/** A row shows one line of text, so more than this would only cost memory. */
const LONGEST_TEXT = 300;

const ACTIONS = new Map([
  ['move', 'Move the pointer'],
  ['click', 'Click'],
  ['mouse_down', 'Press a mouse button'],
  ['mouse_up', 'Release a mouse button'],
  ['drag', 'Drag'],
  ['scroll', 'Scroll'],
  ['type', 'Type'],
  ['key', 'Press keys'],
  ['key_down', 'Hold a key'],
  ['key_up', 'Release a key'],
  ['wait', 'Wait'],
  ['select', 'Choose an option'],
  ['upload', 'Upload'],
]);

const REQUESTS = new Map([
  ['pending', 'Ask for a person'],
  ['done', 'Request done'],
  ['declined', 'Request declined'],
  ['timed_out', 'Request timed out'],
  ['cancelled', 'Request cancelled'],
]);

/** A field as text, without the characters that break a line or reverse its direction. */
export function textOf(value: unknown): string {
  if (typeof value !== 'string' && typeof value !== 'number') return '';
  return String(value)
    .slice(0, LONGEST_TEXT)
    .replace(/[\p{Cc}\u202a-\u202e\u2066-\u2069]/gu, ' ');
}

/** Such as 0:07, 12:34 or 1:02:03. */
export function clock(seconds: number): string {
  const whole = Math.floor(seconds);
  const [hours, minutes] = [Math.floor(whole / 3600), Math.floor(whole / 60) % 60];
  const pad = (value: number): string => String(value).padStart(2, '0');
  return `${hours ? `${hours}:${pad(minutes)}` : minutes}:${pad(whole % 60)}`;
}

function commandEnd({ exit_code: code, signal }: Line): string {
  if (code === 0) return 'Command finished';
  if (textOf(code)) return `Command failed (${textOf(code)})`;
  return textOf(signal) ? `Command killed (${textOf(signal)})` : 'Command ended';
}

/**
 * The title and the detail of a line's row, or null if it has no row. `program` is that of the
 * command which the line ends.
 */
export function describe(line: Line, program = ''): [string, string] | null {
  switch (line.type) {
    case 'action': {
      const point = [line.x, line.y].every(Number.isFinite) ? [line.x, line.y].join(', ') : '';
      return [ACTIONS.get(textOf(line.action)) ?? (textOf(line.action) || 'Action'), point];
    }
    case 'command':
      return ['Run', textOf(line.program)];
    case 'command_ended':
      return [commandEnd(line), program];
    case 'launch':
      return ['Launch', textOf(line.program)];
    case 'page':
      return ['Page', textOf(line.url) || textOf(line.origin)];
    case 'request':
      return [REQUESTS.get(textOf(line.state)) ?? 'Request ended', textOf(line.reason)];
    case 'turn':
      if (line.driver !== 'person') return ['The agent drives', ''];
      return line.private === true ? ['Private turn', 'not recorded'] : ['A person drives', ''];
    case 'end':
      return line.state === 'failed'
        ? ['Recording failed', textOf(line.error) || textOf(line.cause)]
        : ['Recording stopped', ''];
    default:
      return null;
  }
}
