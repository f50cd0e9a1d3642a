/** Reads `timeline.jsonl`, a piece at a time. Nothing in the file is trusted. */
import { ReplayError } from './errors';
import { indexAt } from './search';
import { type Line, describe, textOf } from './words';

const VERSION = 1;

/** A row of the list. */
export interface Entry {
  t: number;
  type: string;
  title: string;
  detail: string;
  /** In the picture. */
  point?: [number, number];
}

/** A stretch of time from `t`. One that has not ended yet has an `end` of Infinity. */
export interface Span {
  t: number;
  end: number;
}

export interface Turn extends Span {
  isPrivate: boolean;
}

export interface Keyframe {
  t: number;
  offset: number;
}

const isAmount = (value: unknown): value is number =>
  typeof value === 'number' && Number.isFinite(value) && value >= 0;

function parse(text: string): Line | null {
  try {
    const value: unknown = JSON.parse(text.trim());
    return typeof value === 'object' ? (value as Line | null) : null;
  } catch {
    return null;
  }
}

export class Timeline {
  head: { id: string; label: string | null; startedAt: string | null } | null = null;
  /** How the recording ended, if the file says so. */
  end: { state: 'stopped' | 'failed'; error: string } | null = null;
  /** The latest time in the file. */
  duration = 0;
  /** How many bytes it has been given. */
  size = 0;

  // Each of these is in order of time.
  readonly entries: Entry[] = [];
  readonly keyframes: Keyframe[] = [];
  readonly sizes: { t: number; width: number; height: number }[] = [];
  readonly turns: Turn[] = [];
  readonly idles: Span[] = [];

  readonly #decoder = new TextDecoder();
  /** The programs of the commands that run, by id. */
  readonly #programs = new Map<string, string>();
  #unfinished = '';

  /** Takes the next bytes of the file. Throws if the file is no timeline, or is too new. */
  push(bytes: Uint8Array): void {
    this.size += bytes.length;
    const texts = (this.#unfinished + this.#decoder.decode(bytes, { stream: true })).split('\n');
    this.#unfinished = texts.pop() ?? '';
    // No part of an object is valid JSON, so a last line that parses is whole.
    if (parse(this.#unfinished)) {
      texts.push(this.#unfinished);
      this.#unfinished = '';
    }
    for (const text of texts.filter((each) => each.trim())) {
      const line = parse(text);
      if (!this.head) this.#readHead(line);
      else if (line && isAmount(line.t)) this.#readLine(line, line.t);
    }
  }

  #readHead(line: Line | null): void {
    if (!line || !isAmount(line.version) || line.version < VERSION)
      throw new ReplayError('timeline.jsonl is not the timeline of a Porthole recording.');
    if (line.version > VERSION)
      throw new ReplayError(
        `This recording needs a newer player: its format is version ${line.version}, and this player reads version ${VERSION}.`,
      );
    this.head = {
      id: textOf(line.id),
      label: textOf(line.label) || null,
      startedAt: textOf(line.started_at) || null,
    };
  }

  #readLine(line: Line, time: number): void {
    if (line.type === 'keyframe') {
      if (isAmount(line.offset) && Number.isSafeInteger(line.offset))
        this.keyframes.splice(indexAt(this.keyframes, time) + 1, 0, {
          t: time,
          offset: line.offset,
        });
      return;
    }
    const t = (this.duration = Math.max(this.duration, time));
    this.#addEntry(line, t);
    if (line.type === 'size' && isAmount(line.width) && isAmount(line.height))
      this.sizes.push({ t, width: line.width, height: line.height });
    if (line.type === 'idle' && isAmount(line.since)) {
      const since = Math.max(line.since, this.idles.at(-1)?.end ?? 0);
      if (since < t) this.idles.push({ t: since, end: t });
    }
    if (line.type === 'turn') {
      const last = this.turns.at(-1);
      if (last) last.end = Math.min(last.end, t);
      if (line.driver === 'person')
        this.turns.push({ t, end: Infinity, isPrivate: line.private === true });
    }
    if (line.type === 'end')
      this.end = {
        state: line.state === 'failed' ? 'failed' : 'stopped',
        error: textOf(line.error),
      };
  }

  #addEntry(line: Line, t: number): void {
    const id = textOf(line.id);
    const words = describe(line, this.#programs.get(id));
    if (!words) return;
    if (line.type === 'command') this.#programs.set(id, textOf(line.program));
    if (line.type === 'command_ended') this.#programs.delete(id);
    const entry: Entry = { t, type: textOf(line.type), title: words[0], detail: words[1] };
    if (line.type === 'action' && isAmount(line.x) && isAmount(line.y))
      entry.point = [line.x, line.y];
    this.entries.push(entry);
  }
}
