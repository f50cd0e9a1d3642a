// The page as it is drawn, through shadow roots and slots, and the ids of its elements.

/** A form's fields hide its properties by their names, so a form's are read from the prototype. */
const ofForm = <Name extends keyof Element>(form: HTMLFormElement, name: Name): Element[Name] =>
  Reflect.get(Element.prototype, name, form);

const firstChild = (node: Node): Node | null =>
  node instanceof HTMLFormElement ? ofForm(node, 'firstChild') : node.firstChild;
const nextSibling = (node: Node): Node | null =>
  node instanceof HTMLFormElement ? ofForm(node, 'nextSibling') : node.nextSibling;
const parentNode = (node: Node): Node | null =>
  node instanceof HTMLFormElement ? ofForm(node, 'parentNode') : node.parentNode;
const openRoot = (element: Element): ShadowRoot | null =>
  element instanceof HTMLFormElement ? null : element.shadowRoot;
export const tagOf = (element: Element): string =>
  element instanceof HTMLFormElement ? 'form' : element.localName;

export const boxOf = (element: Element): DOMRect =>
  Element.prototype.getBoundingClientRect.call(element);

/** No script can find these. The gateway hands them over. */
const closedRoots = new WeakMap<Element, ShadowRoot>();

export function adoptClosedRoot(root: ShadowRoot): void {
  closedRoots.set(root.host, root);
}

export const rootOf = (element: Element): ShadowRoot | undefined =>
  openRoot(element) ?? closedRoots.get(element);

/** Calls `visit` with each node that is drawn directly inside an element, until it gives false. */
export function eachChild(element: Element, visit: (node: Node) => boolean): void {
  const assigned = element instanceof HTMLSlotElement ? element.assignedNodes() : [];
  if (assigned.length > 0) {
    assigned.every(visit);
    return;
  }
  let node = firstChild(rootOf(element) ?? element);
  while (node && visit(node)) node = nextSibling(node);
}

export function parentOf(node: Element): Element | undefined {
  const parent = parentNode(node);
  const root = parent instanceof Element ? rootOf(parent) : undefined;
  const slots = root ? [...root.querySelectorAll('slot')] : [];
  const slot = slots.find((each) => each.assignedNodes().includes(node));
  if (parent instanceof ShadowRoot) return parent.host;
  return slot ?? (parent instanceof Element ? parent : undefined);
}

export function isWithin(element: Element | undefined, outer: Element): boolean {
  while (element && element !== outer) element = parentOf(element);
  return element !== undefined;
}

/** Follows a choice of element down through shadow roots. */
function innermost(choose: (root: DocumentOrShadowRoot) => Element | null): Element | undefined {
  let found = choose(document) ?? undefined;
  for (let root; found && (root = rootOf(found));) {
    const inner = choose(root);
    if (!inner || inner.getRootNode() !== root) break;
    found = inner;
  }
  return found;
}

export const elementAt = (x: number, y: number): Element | undefined =>
  innermost((root) => root.elementFromPoint(x, y));

export const focusedElement = (): Element | undefined => innermost((root) => root.activeElement);

/** The document, and every shadow root in it that is known. */
export function allRoots(): (Document | ShadowRoot)[] {
  const roots: (Document | ShadowRoot)[] = [document];
  for (const root of roots) {
    for (const element of root.querySelectorAll('*')) {
      const inner = rootOf(element);
      if (inner) roots.push(inner);
    }
  }
  return roots;
}

export const isFrame = (element: Element): boolean =>
  ['iframe', 'frame', 'object', 'embed'].includes(tagOf(element));

const ids = new WeakMap<Element, number>();
const elements: WeakRef<Element>[] = [];

/** An element's id in this document, from 1. The gateway turns it into the number that is shown. */
export function idOf(element: Element): number {
  const id = ids.get(element) ?? elements.push(new WeakRef(element));
  ids.set(element, id);
  return id;
}

export function elementOf(id: number): Element | undefined {
  const element = elements[id - 1]?.deref();
  return element?.isConnected && element.ownerDocument === document ? element : undefined;
}
