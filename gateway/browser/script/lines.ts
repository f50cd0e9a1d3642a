// The lines of a document's text, as the walk gathers them.
import { type Redactor, squeeze } from './redact';
import { MAX_NAME, describe } from './roles';
import { idOf } from './tree';

/** The gateway puts a number, or a frame's text, in place of these and the digits after them. */
const ELEMENT_MARK = '\u0001';
const FRAME_MARK = '\u0002';

type Line =
  | { kind: 'text'; text: string; prefix: string }
  | { kind: 'element'; element: Element; role: string; words: string }
  | { kind: 'frame'; index: number };

export class Lines {
  readonly #lines: Line[] = [];
  #open = '';
  #isPreformatted = false;

  /** For the next line of text, such as "# " in a heading. */
  prefix = '';

  /** About how many characters there are. */
  size = 0;

  add(text: string, isPreformatted = false): void {
    this.#open += text;
    this.#isPreformatted ||= isPreformatted;
    this.size += text.length;
  }

  /** Parts the cells of a row. */
  separate(): void {
    if (this.#open.trim()) this.#open += ' | ';
  }

  end(): void {
    if (!this.#open) return;
    const text = this.#isPreformatted
      ? this.#open.replace(/^\s*\n|\s+$/g, '')
      : squeeze(this.#open);
    this.#open = '';
    this.#isPreformatted = false;
    if (!text) return;
    this.#lines.push({ kind: 'text', text, prefix: this.prefix });
    this.prefix = '';
  }

  addFrame(index: number): void {
    this.end();
    this.#lines.push({ kind: 'frame', index });
  }

  /** Begins an element, and gives the place for endElement. */
  beginElement(): number {
    this.end();
    return this.#lines.length;
  }

  hasAnySince(start: number): boolean {
    this.end();
    return this.#lines.length > start;
  }

  /**
   * Makes the text since `start` an element's name, or leaves it below the element if it is long.
   * One that only seems operable is dropped if it looks like a container for others.
   */
  endElement(start: number, element: Element, role: string, isCertain: boolean): void {
    this.end();
    const inside = this.#lines.splice(start);
    const others = inside.filter((line) => line.kind !== 'text');
    const words = inside.flatMap((line) => (line.kind === 'text' ? line.text : [])).join(' ');
    const isLong = words.length > MAX_NAME;
    if (
      isCertain ||
      (words.length < 3 * MAX_NAME && (others.length === 0 || (words && others.length < 4)))
    ) {
      this.#lines.push({ kind: 'element', element, role, words });
      this.size += 20;
      for (const line of isLong ? inside : others) this.#lines.push(line);
    } else {
      for (const line of inside) this.#lines.push(line);
    }
  }

  /** Writes the lines that hold `wanted`, as far as `limit` allows. */
  write(redactor: Redactor, wanted: string, limit: number): { text: string; isCut: boolean } {
    this.end();
    const has = (line: string): boolean => line.toLowerCase().includes(wanted.toLowerCase());
    let text = '';
    for (const line of this.#lines) {
      if (line.kind === 'frame') {
        text += `${FRAME_MARK}${line.index}\n`;
      } else if (line.kind === 'element') {
        const description = describe(line.element, line.role, line.words, redactor);
        if (!wanted || has(description))
          text += `[${ELEMENT_MARK}${idOf(line.element)}] ${description}\n`;
      } else if (!/^[,.;:·•]$/.test(line.text)) {
        const written = line.prefix + redactor.lines(line.text);
        for (const part of wanted ? written.split('\n').filter(has) : [written])
          text += `${part}\n`;
      }
      if (text.length > limit) return { text: cut(text, limit), isCut: true };
    }
    return { text, isCut: false };
  }
}

/** Cuts at the end of a line, or else within a long one, which cannot be an element's. */
function cut(text: string, limit: number): string {
  const lineEnd = text.lastIndexOf('\n', limit) + 1;
  return limit - lineEnd < 4000 ? text.slice(0, lineEnd) : `${text.slice(0, limit)}\n`;
}
