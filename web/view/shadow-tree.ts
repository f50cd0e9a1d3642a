/** The element's shadow tree, by id. */
import controls from './controls.css';
import cramped from './cramped.css';
import files from './files.css';
import frame from './frame.css';
import origin from './origin.css';
import picture from './picture.css';
import markup from './view.html';

/** Sets a part's text. The same text is not set again, or a screen reader would repeat it. */
export function write(part: HTMLElement, text: string): void {
  if (part.textContent !== text) part.textContent = text;
}

export class ShadowTree {
  constructor(private readonly root: ShadowRoot) {
    // Unlike a <style>, an adopted sheet passes a host page's strict content security policy.
    const sheet = new CSSStyleSheet();
    sheet.replaceSync(frame + picture + controls + cramped + files + origin);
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
