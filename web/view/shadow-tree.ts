/** An element's shadow tree, by id. */

/** Sets a part's text. The same text is not set again, or a screen reader would repeat it. */
export function write(part: HTMLElement, text: string): void {
  if (part.textContent !== text) part.textContent = text;
}

export class ShadowTree {
  constructor(
    private readonly root: ShadowRoot,
    { markup, styles }: { markup: string; styles: string },
  ) {
    // Unlike a <style>, an adopted sheet passes a host page's strict content security policy.
    const sheet = new CSSStyleSheet();
    sheet.replaceSync(styles);
    root.adoptedStyleSheets = [sheet];
    root.innerHTML = markup;
    for (const button of root.querySelectorAll<HTMLElement>('button[title]'))
      button.ariaLabel = button.title;
  }

  get focused(): Element | null {
    return this.root.activeElement;
  }

  get(id: string): HTMLElement {
    const found = this.root.getElementById(id);
    if (!found) throw new Error(`the view has no #${id}`);
    return found;
  }

  show(id: string, isShown: boolean): void {
    this.get(id).hidden = !isShown;
  }

  write(id: string, text: string): void {
    write(this.get(id), text);
  }

  setPressed(id: string, isPressed: boolean): void {
    this.get(id).ariaPressed = String(isPressed);
  }

  onClick(id: string, act: () => void): void {
    this.get(id).addEventListener('click', act);
  }
}
