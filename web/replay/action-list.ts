/** The list of what happened. Only the rows in sight exist, so its length costs nothing. */
import type { ShadowTree } from '../view/shadow-tree';
import { indexAt } from './search';
import type { Entry } from './timeline';
import { clock } from './words';

/** Beyond each edge, so that scrolling shows no blank. */
const SPARE_ROWS = 8;
/** After a person has scrolled, the list stays where it is for this long. */
const SCROLL_REST_MS = 4000;
/** A video's clock may read a little less than the time that it was sent to. */
export const CLOCK_SLACK_S = 0.002;

export class ActionList {
  readonly #list: HTMLElement;
  readonly #rows = new Map<number, HTMLElement>();
  #entries: readonly Entry[] = [];
  #current = -1;
  #scrolledAt = -Infinity;

  constructor(
    private readonly tree: ShadowTree,
    private readonly seek: (t: number) => void,
  ) {
    const list = (this.#list = tree.get('list'));
    list.addEventListener('scroll', () => this.#draw());
    for (const type of ['wheel', 'touchmove', 'pointerdown'])
      list.addEventListener(type, () => (this.#scrolledAt = performance.now()), { passive: true });
    list.addEventListener('keydown', (event) => this.#onKey(event));
    new ResizeObserver(() => this.#reveal()).observe(list);
  }

  showEntries(entries: readonly Entry[]): void {
    if (entries !== this.#entries) {
      this.#rows.clear();
      this.#current = -1;
      this.tree.get('rows').replaceChildren();
    }
    this.#entries = entries;
    this.#list.style.setProperty('--count', String(entries.length));
    this.tree.show('list', entries.length > 0);
    this.tree.show('no-actions', entries.length === 0);
    this.#draw();
  }

  showPosition(t: number): void {
    const index = indexAt(this.#entries, t + CLOCK_SLACK_S);
    // Of several rows with one time, the one that was chosen stays the current one.
    const chosen = this.#entries[this.#current];
    if (index === this.#current || (chosen && Math.abs(chosen.t - t) <= CLOCK_SLACK_S)) return;
    this.#current = index;
    if (performance.now() - this.#scrolledAt > SCROLL_REST_MS) this.#reveal();
    else this.#draw();
  }

  /** Goes to the next entry, or for -1 to the one before. */
  step(rows: number): void {
    this.#choose(this.#current + rows);
  }

  get #rowHeight(): number {
    return parseFloat(getComputedStyle(this.#list).getPropertyValue('--row')) || 1;
  }

  #choose(index: number): void {
    index = Math.min(Math.max(index, 0), this.#entries.length - 1);
    const entry = this.#entries[index];
    if (!entry) return;
    this.#current = index;
    this.#scrolledAt = -Infinity;
    this.#reveal();
    this.seek(entry.t);
  }

  #onKey(event: KeyboardEvent): void {
    const page = Math.max(Math.floor(this.#list.clientHeight / this.#rowHeight) - 1, 1);
    const all = this.#entries.length;
    const steps = {
      ArrowUp: -1,
      ArrowDown: 1,
      PageUp: -page,
      PageDown: page,
      Home: -all,
      End: all,
    };
    const rows = new Map(Object.entries({ ...steps, Enter: 0 })).get(event.key);
    if (rows === undefined || event.ctrlKey || event.altKey || event.metaKey) return;
    event.preventDefault();
    this.step(rows);
  }

  /** Scrolls the list, and not the page, until the current row is in sight. */
  #reveal(): void {
    const { scrollTop, clientHeight } = this.#list;
    const height = this.#rowHeight;
    const top = Math.max(this.#current, 0) * height;
    if (top < scrollTop || top + height > scrollTop + clientHeight)
      this.#list.scrollTop = top - (clientHeight - height) / 2;
    this.#draw();
  }

  #draw(): void {
    const { scrollTop, clientHeight } = this.#list;
    const height = this.#rowHeight;
    const first = Math.max(Math.floor(scrollTop / height) - SPARE_ROWS, 0);
    const end = Math.ceil((scrollTop + clientHeight) / height) + SPARE_ROWS;
    for (const [index, row] of this.#rows) {
      if (index >= first && index < end) continue;
      row.remove();
      this.#rows.delete(index);
    }
    // A row that stays is not moved, since that would lose a click that has begun on it.
    let next = this.tree.get('rows').firstChild;
    for (const [offset, entry] of this.#entries.slice(first, end).entries()) {
      const index = first + offset;
      let row = this.#rows.get(index);
      if (row) next = row.nextSibling;
      else
        this.#rows.set(
          index,
          (row = this.tree.get('rows').insertBefore(this.#makeRow(entry, index), next)),
        );
      row.ariaSelected = String(index === this.#current);
      row.ariaSetSize = String(this.#entries.length);
    }
    const current = this.#rows.get(this.#current);
    if (current) this.#list.setAttribute('aria-activedescendant', current.id);
    else this.#list.removeAttribute('aria-activedescendant');
  }

  #makeRow({ t, type, title, detail }: Entry, index: number): HTMLElement {
    const row = document.createElement('div');
    row.id = `row-${index}`;
    row.role = 'option';
    row.ariaPosInSet = String(index + 1);
    row.title = detail;
    row.dataset.type = type;
    row.style.setProperty('--index', String(index));
    for (const [className, textContent] of Object.entries({ when: clock(t), what: title, detail }))
      row.append(Object.assign(document.createElement('span'), { className, textContent }), ' ');
    row.addEventListener('click', () => this.#choose(index));
    return row;
  }
}
