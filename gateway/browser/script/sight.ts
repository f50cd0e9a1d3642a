// What a person could see: clipping, colours, and what lies on top.
import { boxOf, elementAt, isWithin, parentOf, tagOf } from './tree';

export interface Area {
  left: number;
  top: number;
  right: number;
  bottom: number;
}

/** Less than this is how pages keep text for screen readers alone. */
const MIN_SIDE = 2;
const MIN_FONT_PX = 4;
export const MIN_OPACITY = 0.05;

export const viewport = (): Area => ({ left: 0, top: 0, right: innerWidth, bottom: innerHeight });

/** A plain copy, since each look at a side of a DOMRect is a call into the browser. */
export const areaOf = ({ left, top, right, bottom }: DOMRect): Area => ({
  left,
  top,
  right,
  bottom,
});

export const intersect = (a: Area, b: Area): Area => ({
  left: Math.max(a.left, b.left),
  top: Math.max(a.top, b.top),
  right: Math.min(a.right, b.right),
  bottom: Math.min(a.bottom, b.bottom),
});

export const overlaps = (a: Area, b: Area): boolean =>
  Math.min(a.right, b.right) - Math.max(a.left, b.left) >= MIN_SIDE &&
  Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top) >= MIN_SIDE;

/** All that scrolling can bring into a box. */
export function scrollableArea(element: Element, box: Area, isRightToLeft: boolean): Area {
  const { scrollLeft, scrollTop, scrollWidth, scrollHeight } = element;
  const left = (isRightToLeft ? box.right - scrollWidth : box.left) - scrollLeft;
  const top = box.top - scrollTop;
  const isFromBottom = getComputedStyle(element).flexDirection === 'column-reverse';
  return {
    left,
    top: isFromBottom ? top - scrollHeight : top,
    right: left + Math.max(scrollWidth, box.right - box.left),
    bottom: top + Math.max(scrollHeight, box.bottom - box.top),
  };
}

/** Whether `clip`, `clip-path` or a filter leaves nothing of an element. */
export function isCutAway(style: CSSStyleDeclaration, isAbsolute: boolean): boolean {
  const { clipPath, filter } = style;
  if (clipPath !== 'none' && /^(inset\(([5-9]\d|100)%|circle\(0(px|%))/.test(clipPath)) return true;
  if (filter !== 'none' && filter.includes('opacity(0)')) return true;
  const clip = isAbsolute ? style.getPropertyValue('clip') : 'auto';
  if (clip === 'auto') return false;
  const [top = 0, right = NaN, bottom = NaN, left = 0] = clip.slice(5).split(',').map(parseFloat);
  return right - left < MIN_SIDE || bottom - top < MIN_SIDE;
}

/** Red, green, blue and alpha. A colour of another space counts as opaque, and as like no other. */
function channels(colour: string): number[] {
  const numbers = colour.match(/[\d.]+/g)?.map(Number) ?? [];
  if (colour.startsWith('rgb')) return [...numbers, 1].slice(0, 4);
  return [NaN, NaN, NaN, colour.includes('/') ? (numbers.at(-1) ?? 1) : 1];
}

const alphaOf = (colour: string): number => channels(colour)[3] ?? 1;

const CLEAR = 'rgba(0, 0, 0, 0)';

/** Whether a picture is drawn over the colour behind an element's text. */
function hasBackgroundImage(element: Element | undefined): boolean {
  if (!element) return false;
  const { backgroundColor, backgroundImage } = getComputedStyle(element);
  return (
    backgroundImage !== 'none' ||
    (backgroundColor === CLEAR && hasBackgroundImage(parentOf(element)))
  );
}

const isPicture = (element: Element): boolean => /^(img|video|canvas|svg)$/.test(tagOf(element));

/** Tells whether text can be made out. It remembers backgrounds, and so serves one reading. */
export class Legibility {
  readonly #backgrounds = new Map<Element, string | undefined>();

  /** The colour behind an element's text, leaving pictures aside; undefined if that is unknown. */
  #background(element: Element | undefined, style?: CSSStyleDeclaration): string | undefined {
    if (!element) {
      const isDark = getComputedStyle(document.documentElement).colorScheme.includes('dark');
      return isDark ? undefined : 'rgb(255, 255, 255)';
    }
    let colour = this.#backgrounds.get(element);
    if (colour === undefined) {
      colour = (style ?? getComputedStyle(element)).backgroundColor;
      if (colour === CLEAR) colour = this.#background(parentOf(element));
      this.#backgrounds.set(element, colour);
    }
    return colour;
  }

  readonly #contrasts = new Map<string, Map<string, boolean>>();

  #contrast(colour: string, background: string): boolean {
    let known = this.#contrasts.get(background);
    if (!known) this.#contrasts.set(background, (known = new Map<string, boolean>()));
    let differs = known.get(colour);
    if (differs === undefined) {
      const [ink, paper] = [channels(colour), channels(background)];
      const isAlike = [0, 1, 2].every((i) => Math.abs((ink[i] ?? 0) - (paper[i] ?? 0)) < 8);
      differs = (ink[3] ?? 1) >= MIN_OPACITY && !(isAlike && paper[3] === 1);
      known.set(colour, differs);
    }
    return differs;
  }

  isLegible(element: Element, style: CSSStyleDeclaration): boolean {
    if (style.visibility !== 'visible' || parseFloat(style.fontSize) < MIN_FONT_PX) return false;
    if (element instanceof SVGElement) return style.fill !== 'none';
    const background = this.#background(element, style);
    if (background === undefined || this.#contrast(style.webkitTextFillColor, background))
      return true;
    return (
      style.textShadow !== 'none' || hasBackgroundImage(element) || this.#liesOnSomething(element)
    );
  }

  /** Whether a picture or a shape that is no ancestor lies behind it, as under a white headline. */
  #liesOnSomething(element: Element): boolean {
    const box = boxOf(element);
    let outer = parentOf(element);
    for (let level = 0; outer && level < 6; level++, outer = parentOf(outer)) {
      if (getComputedStyle(outer, '::before').position === 'absolute') return true;
      for (const other of [...(outer.parentElement?.children ?? []), ...outer.children].slice(
        0,
        40,
      )) {
        if (isWithin(element, other) || !overlaps(box, boxOf(other))) continue;
        if (isPicture(other) || other.querySelector('img, video, canvas')) return true;
        if (hasBackgroundImage(other) || this.#background(other) !== this.#background(element))
          return true;
      }
    }
    return false;
  }
}

function isOpaque(element: Element): boolean {
  const style = getComputedStyle(element);
  return style.opacity === '1' && alphaOf(style.backgroundColor) > 0.9;
}

interface Viewing {
  /** Then what stays in place as the page scrolls covers nothing. */
  canScroll: boolean;

  /** An element's own text can be covered by its children, and the element cannot. */
  isText: boolean;
}

function isCoveredAt(
  element: Element,
  x: number,
  y: number,
  { canScroll, isText }: Viewing,
): boolean {
  const top = elementAt(x, y);
  if (!isText && isWithin(top, element)) return false;
  let isCovered = false;
  let isLifted = false;
  for (let over = top; over && !isWithin(element, over); over = parentOf(over)) {
    const style = getComputedStyle(over);
    if (style.opacity !== '1' || (canScroll && /fixed|sticky/.test(style.position))) return false;
    const box = boxOf(over);
    isLifted ||= /absolute|fixed|sticky/.test(style.position);
    isCovered ||=
      isOpaque(over) && x >= box.left && x < box.right && y >= box.top && y < box.bottom;
  }
  return isCovered && isLifted;
}

/** Whether something opaque lies over both ends of an area of an element. Only the viewport tells. */
export function isCovered(element: Element, area: Area, viewing: Viewing): boolean {
  const { left, top, right, bottom } = area;
  return (
    isCoveredAt(element, left + 1, top + 1, viewing) &&
    isCoveredAt(element, right - 1, bottom - 1, viewing) &&
    getComputedStyle(element).pointerEvents !== 'none'
  );
}
