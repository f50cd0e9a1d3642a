// Finds the point at which an element can be clicked, and guards the click that follows.
import { listen, report } from './gateway';
import { squeeze } from './redact';
import { isControl, isDisabled, isListBox, subjectOf } from './roles';
import { type Area, intersect, overlaps, viewport } from './sight';
import { boxOf, elementAt, elementOf, focusedElement, isFrame, isWithin } from './tree';

/** A guard that the gateway never takes down must not swallow a person's clicks for long. */
const GUARD_MS = 10_000;
const MISSED_MS = 100;

export interface Refusal {
  refusal: 'gone' | 'covered' | 'disabled' | 'not_editable' | 'not_select' | 'no_option';
}

export interface Point {
  x: number;
  y: number;
}

export type Purpose = 'move' | 'click' | 'type' | 'select';

let guard: { target: Element | undefined; until: number; press?: 'hit' | 'missed' } | undefined;

/** What had the focus before the click of the last action. */
let focusedBefore: Element | undefined;

function hits(target: Element | undefined, { x, y }: Point): boolean {
  const found = elementAt(x, y);
  if (!target || !found || isFrame(found)) return false;
  const labels = isControl(target) ? [...(target.labels ?? [])] : [];
  return [target, ...labels].some((element) => isWithin(found, element));
}

/** Whether a point is on a link or a button inside the target, which would get the click instead. */
function isOnOther(target: Element, { x, y }: Point): boolean {
  const inner = elementAt(x, y)?.closest('a[href], button, input, select, textarea');
  return Boolean(
    inner && inner !== target && inner !== subjectOf(target) && isWithin(inner, target),
  );
}

function pointsOf(target: Element): Point[] {
  const contents = new Range();
  contents.selectNodeContents(target);
  const areas: Area[] = [...target.getClientRects(), ...contents.getClientRects()];
  // A date's first part is at its left, and its middle would begin with the day or the year.
  const isDate = target instanceof HTMLInputElement && /date|time|month|week/.test(target.type);
  const shares = [
    isDate ? [0.1, 0.5] : [0.5, 0.5],
    [0.2, 0.5],
    [0.8, 0.5],
    [0.5, 0.2],
    [0.5, 0.8],
    [0.05, 0.1],
  ] as const;
  return areas
    .filter((area) => overlaps(area, viewport()))
    .slice(0, 8)
    .map((area) => intersect(area, viewport()))
    .flatMap(({ left, top, right, bottom }) =>
      shares.map(([x = 0, y = 0]) => ({
        x: left + x * (right - left),
        y: top + y * (bottom - top),
      })),
    );
}

function findOption(select: HTMLSelectElement, wanted: string): HTMLOptionElement | undefined {
  const options = [...select.options].filter(isChoosable);
  return (
    options.find(({ label }) => squeeze(label) === squeeze(wanted)) ??
    options.find(({ value }) => value === wanted) ??
    options.find(({ label }) => squeeze(label).toLowerCase() === squeeze(wanted).toLowerCase())
  );
}

function isChoosable(option: HTMLOptionElement): boolean {
  return (
    !option.matches(':disabled') &&
    !option.closest('[hidden]') &&
    getComputedStyle(option).display !== 'none'
  );
}

const takesText = (element: Element | undefined): boolean =>
  element !== undefined &&
  (element.matches(':read-write') ||
    element.matches('[role=textbox], [role=combobox], [role=searchbox], [role=spinbutton]'));

function findTarget(id: number, purpose: Purpose, option: string): Element | Refusal {
  const element = elementOf(id);
  if (!element) return { refusal: 'gone' };
  if (purpose !== 'move' && isDisabled(subjectOf(element))) return { refusal: 'disabled' };
  if (
    purpose === 'type' &&
    (element instanceof HTMLSelectElement ||
      element.matches('a[href], input:read-only, textarea:read-only'))
  )
    return { refusal: 'not_editable' };
  if (purpose !== 'select') return element;
  if (!(element instanceof HTMLSelectElement)) return { refusal: 'not_select' };
  const chosen = findOption(element, option);
  if (!chosen) return { refusal: 'no_option' };
  return isListBox(element) ? chosen : element;
}

/** Scrolls an element into view, and gives a point of it. `attempt` counts from 0. */
export function locate(
  id: number,
  purpose: Purpose,
  option: string,
  attempt: number,
): (Point & { isMenu: boolean }) | Refusal {
  const target = findTarget(id, purpose, option);
  if (!(target instanceof Element)) return target;
  // The nearest place may be under a bar that stays at the edge.
  for (const block of attempt === 0 ? (['nearest', 'center'] as const) : (['center'] as const)) {
    target.scrollIntoView({ block, inline: 'nearest', behavior: 'instant' });
    const point = pointsOf(target).find(
      (each) => hits(target, each) && (purpose === 'move' || !isOnOther(target, each)),
    );
    if (!point) continue;
    arm(target);
    focusedBefore = focusedElement();
    return { ...point, isMenu: target instanceof HTMLSelectElement };
  }
  return { refusal: 'covered' };
}

export function hasFrameAt(x: number, y: number): boolean {
  const found = elementAt(x, y);
  return found !== undefined && isFrame(found);
}

/** Reports where the pointer is, and swallows a press that is not on the target. */
export function arm(target?: Element): void {
  guard = { target, until: performance.now() + GUARD_MS };
}

/** The rest of a press that has missed may still be on its way, and is swallowed too. */
export function disarm(): void {
  if (guard?.press === 'missed') guard.until = performance.now() + MISSED_MS;
  else guard = undefined;
}

/** Where the document of a frame's element begins in this one, and by how much it is scaled. */
export function placeOfFrame(id: number): (Point & { scale: number }) | Refusal {
  const frame = elementOf(id);
  if (!(frame instanceof HTMLElement)) return { refusal: 'gone' };
  const box = boxOf(frame);
  const { paddingLeft, paddingTop } = getComputedStyle(frame);
  const scale = box.width / frame.offsetWidth;
  if (!(scale > 0)) return { refusal: 'covered' };
  return {
    x: box.left + (frame.clientLeft + parseFloat(paddingLeft)) * scale,
    y: box.top + (frame.clientTop + parseFloat(paddingTop)) * scale,
    scale,
  };
}

/** What the gateway needs for a first guess at where the top document is on the screen. */
export function placeOfWindow(): Record<string, number | boolean> {
  const { scale = 1, offsetLeft = 0, offsetTop = 0 } = visualViewport ?? {};
  return {
    left: screenX,
    bottom: screenY + outerHeight,
    screenWidth: screen.width,
    width: innerWidth,
    height: innerHeight,
    ratio: devicePixelRatio,
    pinch: scale,
    offsetLeft,
    offsetTop,
    isInFront: document.hasFocus(),
    isShown: document.visibilityState === 'visible',
  };
}

/** Whether keys would now go into a field: the clicked one, or one that its click has opened. */
export function isReadyForText(id: number): boolean {
  const [target, focused] = [elementOf(id), focusedElement()];
  if (!document.hasFocus() || !focused || !takesText(focused)) return false;
  // A field that merely kept the focus is another one, unless it is part of the same control.
  return (
    focused !== focusedBefore ||
    (target !== undefined && (isWithin(focused, target) || isWithin(target, focused)))
  );
}

/** How many times Down must be pressed in an open drop-down, negative for Up; null until it is open. */
export function stepsToOption(id: number, option: string): number | null {
  const select = elementOf(id);
  if (!(select instanceof HTMLSelectElement)) return null;
  if (CSS.supports('selector(:open)') && !select.matches(':open')) return null;
  const to = findOption(select, option)?.index ?? select.selectedIndex;
  const from = select.selectedIndex;
  const between = [...select.options].filter(({ index }) =>
    to > from ? index > from && index <= to : index >= to && index < from,
  );
  return between.filter(isChoosable).length * Math.sign(to - from);
}

/** Whether the option is chosen. A select that its change has removed counts as having it. */
export function hasOption(id: number, option: string): boolean {
  const select = elementOf(id);
  return !(select instanceof HTMLSelectElement) || (findOption(select, option)?.selected ?? true);
}

function onButton(event: MouseEvent): void {
  if (!guard || event.timeStamp > guard.until) return;
  if (event.type === 'pointerdown' && !guard.press) {
    guard.press = hits(guard.target, { x: event.clientX, y: event.clientY }) ? 'hit' : 'missed';
    report({ type: 'press', hits: guard.press === 'hit' });
  }
  if (guard.press === 'missed') {
    event.preventDefault();
    event.stopImmediatePropagation();
  } else if (guard.press === 'hit' && event.type === 'pointerup') {
    setTimeout(report, 0, { type: 'release' });
  }
}

export function watchPointer(): void {
  listen('pointermove', (event) => {
    if (guard && performance.now() < guard.until)
      report({
        type: 'pointer',
        x: event.clientX,
        y: event.clientY,
        hits: hits(guard.target, { x: event.clientX, y: event.clientY }),
      });
  });
  const types = [
    'pointerdown',
    'mousedown',
    'pointerup',
    'mouseup',
    'click',
    'dblclick',
    'auxclick',
    'contextmenu',
  ] as const;
  for (const type of types) listen(type, onButton);
}
