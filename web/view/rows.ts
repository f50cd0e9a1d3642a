/** A list whose rows are copies of a template. A row stays while its key does, and so keeps the focus. */

export class Rows<Item> {
  #rows = new Map<unknown, { element: HTMLElement; item: Item }>();

  constructor(
    private readonly list: HTMLElement,
    private readonly template: HTMLTemplateElement,
    private readonly keyOf: (item: Item) => unknown,
    private readonly fill: (part: (name: string) => HTMLElement, item: Item) => void,
  ) {}

  /** Acts on a click on the part of any row that has this class. */
  onClick(name: string, act: (item: Item) => void): void {
    this.list.addEventListener('click', ({ target }) => {
      const part = (target as Element).closest(`.${name}`);
      const row = Array.from(this.#rows.values()).find(({ element }) => element.contains(part));
      if (row) act(row.item);
    });
  }

  show(items: readonly Item[]): void {
    const before = this.#rows;
    this.#rows = new Map(
      items.map((item) => {
        const key = this.keyOf(item);
        return [key, { element: before.get(key)?.element ?? this.#makeRow(), item }];
      }),
    );
    for (const [key, { element }] of before) if (!this.#rows.has(key)) element.remove();
    let next = this.list.firstElementChild;
    for (const { element, item } of this.#rows.values()) {
      if (element === next) next = next.nextElementSibling;
      else this.list.insertBefore(element, next);
      this.fill((name) => element.querySelector(`.${name}`) ?? element, item);
    }
    this.list.hidden = !items.length;
  }

  #makeRow(): HTMLElement {
    return document.importNode(this.template.content, true).firstElementChild as HTMLElement;
  }
}
