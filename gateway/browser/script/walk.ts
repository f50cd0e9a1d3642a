// Goes through a document in reading order, and gathers what a person could see of it.
import { Lines } from './lines';
import { isControl, isDrawnByLabel, isEditorHost, roleOf } from './roles';
import { isMasked } from './secrets';
import {
  type Area,
  Legibility,
  MIN_OPACITY,
  areaOf,
  intersect,
  isCovered,
  isCutAway,
  overlaps,
  scrollableArea,
  viewport,
} from './sight';
import { boxOf, eachChild, isFrame, rootOf, tagOf } from './tree';

const MAX_DEPTH = 400;
const TIME_LIMIT_MS = 3000;

/** With more elements, a walk of the viewport passes over those that lie outside it. */
const LARGE_DOCUMENT = 10_000;

/** A longer text that is partly in view is cut to that part. */
const LONG_TEXT = 1000;

const NOT_DRAWN = new Set(
  'script style head template noscript defs title desc symbol option optgroup'.split(' '),
);

/** Elements that mean nothing by their tags, and make up most of a page. */
const PHRASES = new Set('span code em strong b i small sub sup kbd var tt'.split(' '));
const MAY_HOST =
  /-|^(div|span|p|section|article|aside|header|footer|main|nav|body|blockquote|h\d)$/;

/** Text whose look depends on `white-space`, and the white space that is otherwise one blank. */
const LAID_OUT = /[\n\t]| {2}/;
const SPACES = /\s{2,}|[^\S ]/g;

/** Elements with a listener for clicks, which only the gateway can find. */
export const withListener = new WeakSet<Element>();

/** What an element hands down to its children. */
interface Context {
  /** Where they can be seen, and where those of them that are positioned absolutely can. */
  clip: Area;
  absoluteClip: Area;
  opacity: number;
  hasPointer: boolean;
  isInOperable: boolean;
  depth: number;
}

export class Walk {
  readonly lines = new Lines();
  readonly frames: { element: Element; clip: Area }[] = [];

  /** Elements that look as if they had a closed shadow root. */
  readonly mayHost: Element[] = [];
  isCut = false;

  readonly #deadline = performance.now() + TIME_LIMIT_MS;
  readonly #legibility = new Legibility();
  readonly #range = new Range();
  readonly #shown: Area;
  readonly #isWhole: boolean;
  readonly #isLarge = document.getElementsByTagName('*').length > LARGE_DOCUMENT;
  readonly #limit: number;
  #steps = 0;
  #operablePictures = 0;

  /** `shown` is the part of the viewport to read, or null for all that scrolling can reach. */
  constructor(shown: Area | null, limit: number) {
    this.#isWhole = !shown;
    this.#shown = intersect(viewport(), shown ?? viewport());
    this.#limit = limit;
    const root = document.documentElement as Element | null;
    if (!root) return;
    const isRightToLeft =
      getComputedStyle(document.querySelector('body') ?? root).direction === 'rtl';
    const clip = shown
      ? this.#shown
      : scrollableArea(document.scrollingElement ?? root, viewport(), isRightToLeft);
    this.#element(root, {
      clip,
      absoluteClip: clip,
      opacity: 1,
      hasPointer: false,
      isInOperable: false,
      depth: 0,
    });
  }

  #isInSight(element: Element, box: Area, clip: Area, isText = false): boolean {
    if (!overlaps(box, clip)) return false;
    if (!overlaps(box, this.#shown)) return true;
    return !isCovered(element, intersect(box, intersect(clip, this.#shown)), {
      canScroll: this.#isWhole,
      isText,
    });
  }

  /** The offset of a text's first character that reaches below a height. */
  #offsetAt(node: Text, y: number): number {
    let [low, high] = [0, node.length];
    while (high - low > 1) {
      const middle = (low + high) >> 1;
      this.#range.setStart(node, middle);
      this.#range.setEnd(node, Math.min(middle + 40, node.length));
      if (this.#range.getBoundingClientRect().bottom > y) high = middle;
      else low = middle;
    }
    return low;
  }

  /** Cuts between words, so that no half of a secret escapes its redaction. */
  #partInSight(node: Text, box: Area, clip: Area): string {
    const { data } = node;
    const space = data.includes('\n') ? '\n' : ' ';
    const start =
      box.top < clip.top ? data.lastIndexOf(space, this.#offsetAt(node, clip.top)) + 1 : 0;
    const end =
      box.bottom > clip.bottom ? data.indexOf(space, this.#offsetAt(node, clip.bottom) + 40) : -1;
    return data.slice(start, end < 0 ? undefined : end).slice(0, 2 * this.#limit);
  }

  #text(node: Text, data: string, parent: Element, clip: Area, isPreformatted: boolean): void {
    this.#range.selectNodeContents(node);
    const box = areaOf(this.#range.getBoundingClientRect());
    if (!this.#isInSight(parent, box, clip, true)) return;
    const text = data.length < LONG_TEXT ? data : this.#partInSight(node, box, clip);
    this.lines.add(isPreformatted ? text : text.replace(SPACES, ' '), isPreformatted);
  }

  #children(
    element: Element,
    style: CSSStyleDeclaration,
    context: Context,
    showsText: boolean,
  ): void {
    let isLegible: boolean | undefined;
    let whiteSpace: string | undefined;
    const isClosed = element instanceof HTMLDetailsElement && !element.open;
    eachChild(element, (node) => {
      if (node instanceof Text) {
        const data = showsText && !isClosed ? node.data : '';
        const isPreformatted =
          LAID_OUT.test(data) && /^(pre|break-spaces)/.test((whiteSpace ??= style.whiteSpace));
        if (!/\S/.test(data)) {
          if (data)
            this.lines.add(isPreformatted ? data : ' ', isPreformatted && data.includes('\n'));
        } else if ((isLegible ??= this.#legibility.isLegible(element, style) && !isMasked(style))) {
          this.#text(node, data, element, context.clip, isPreformatted);
        }
      } else if (node instanceof Element && (!isClosed || tagOf(node) === 'summary')) {
        this.#element(node, context);
      }
      this.isCut ||=
        this.lines.size > this.#limit ||
        (++this.#steps % 256 === 0 && performance.now() > this.#deadline);
      return !this.isCut;
    });
  }

  /** Where an element that may clip or scroll lets its content be seen. */
  #innerClip(element: Element, style: CSSStyleDeclaration, box: Area, clip: Area): Area {
    const { overflowX, overflowY } = style;
    if (overflowX === 'visible' && overflowY === 'visible') return clip;
    const isViewports =
      element === document.documentElement ||
      (element === document.body &&
        getComputedStyle(document.documentElement).overflow === 'visible');
    if (isViewports) return clip;
    const inner = intersect(clip, {
      ...(overflowX === 'visible' ? clip : { left: box.left, right: box.right }),
      ...(overflowY === 'visible'
        ? { top: clip.top, bottom: clip.bottom }
        : { top: box.top, bottom: box.bottom }),
    });
    if (!this.#isWhole || !overlaps(inner, inner)) return inner;
    const all = scrollableArea(element, box, style.direction === 'rtl');
    const { left, right } = /auto|scroll/.test(overflowX) ? all : inner;
    const { top, bottom } = /auto|scroll/.test(overflowY) ? all : inner;
    return { left, top, right, bottom };
  }

  /** The short way through a word in a line. Returns false if it turns out to be more than that. */
  #phrase(element: Element, style: CSSStyleDeclaration, outer: Context): boolean {
    const isMore =
      !element.hasChildNodes() ||
      element.hasAttribute('role') ||
      element.hasAttribute('contenteditable') ||
      (!outer.isInOperable &&
        (withListener.has(element) || (style.cursor === 'pointer') !== outer.hasPointer)) ||
      (outer.clip !== outer.absoluteClip && style.position !== 'static') ||
      style.opacity !== '1' ||
      isCutAway(style, false);
    if (!isMore) this.#children(element, style, { ...outer, depth: outer.depth + 1 }, true);
    return !isMore;
  }

  #element(element: Element, outer: Context): void {
    const tag = tagOf(element);
    if (NOT_DRAWN.has(tag)) return;
    const style = getComputedStyle(element);
    const { display } = style;
    if (display === 'none') return;
    if (tag === 'br') return this.lines.end();
    if (outer.depth > MAX_DEPTH) return void (this.isCut = true);

    if (display === 'inline' && PHRASES.has(tag) && this.#phrase(element, style, outer)) return;

    const { position } = style;
    const isAbsolute = position === 'absolute' || position === 'fixed';
    const opacity = outer.opacity * Number(style.opacity);
    // A clear field is often laid over a drawing of one.
    const isClearControl =
      isControl(element) &&
      outer.opacity >= MIN_OPACITY &&
      /^(checkbox|radio|file|select-one)$/.test(element.type);
    if ((opacity < MIN_OPACITY && !isClearControl) || isCutAway(style, isAbsolute)) return;

    const hasBox = display !== 'contents';
    const isInline = display === 'inline' || !hasBox;
    const clip =
      position === 'fixed' ? this.#fixedClip(outer) : isAbsolute ? outer.absoluteClip : outer.clip;
    const box = areaOf(boxOf(element));
    if (this.#isLarge && !this.#isWhole && !isInline && isFarOutside(element, box, clip)) return;
    const inner = isInline ? clip : this.#innerClip(element, style, box, clip);
    const hasPointer = style.cursor === 'pointer';
    const isPlain =
      element instanceof HTMLFormElement || element === document.body || outer.depth === 0;
    const role = isPlain && !isEditorHost(element) ? undefined : roleOf(element);
    const seemsOperable =
      !isPlain &&
      !outer.isInOperable &&
      tag !== 'label' &&
      ((hasPointer && !outer.hasPointer) || withListener.has(element));
    const context = {
      clip: inner,
      absoluteClip:
        position === 'static' && (inner === clip || style.transform === 'none')
          ? outer.absoluteClip
          : inner,
      opacity,
      hasPointer,
      isInOperable: outer.isInOperable || role !== undefined,
      depth: outer.depth + 1,
    };

    const isCell = display === 'table-cell';
    const isBlock = !isCell && !isInline && !display.startsWith('inline');
    if (isCell) this.lines.separate();
    if (isBlock) this.lines.end();
    if (/^h[1-6]$/.test(tag)) this.lines.prefix = `${'#'.repeat(Number(tag[1]))} `;
    const isShown = (): boolean =>
      style.visibility === 'visible' && this.#isInSight(element, box, clip);

    if (isFrame(element)) {
      if (isShown()) this.#frame(element, boxOf(element), clip);
    } else if (role || seemsOperable) {
      this.#operable(element, role, style, context, isShown());
    } else if (tag === 'img' || tag === 'canvas') {
      const name = element.getAttribute('alt') ?? element.getAttribute('aria-label');
      if (outer.isInOperable) this.#operablePictures += Number(isShown());
      else if (name?.trim() && isShown()) this.lines.add(` (image: ${name.slice(0, 1000)}) `);
    } else if (isInline || style.contentVisibility !== 'hidden') {
      if (inner !== clip && scrolls(element, style) && isShown())
        this.lines.endElement(this.lines.beginElement(), element, 'scrollable', true);
      this.#children(element, style, context, !namesVisibleControl(element));
    }
    if (MAY_HOST.test(tag) && overlaps(box, clip) && looksLikeHost(element, tag, style))
      this.mayHost.push(element);
    if (isBlock) this.lines.end();
    if (/^h[1-6]$/.test(tag)) this.lines.prefix = '';
  }

  /** A transformed ancestor makes a fixed element scroll with it, so a whole page keeps its area. */
  #fixedClip(outer: Context): Area {
    return this.#isWhole && !overlaps(outer.clip, this.#shown) && overlaps(outer.clip, outer.clip)
      ? outer.clip
      : this.#shown;
  }

  #operable(
    element: Element,
    role: string | undefined,
    style: CSSStyleDeclaration,
    context: Context,
    isShown: boolean,
  ): void {
    const start = this.lines.beginElement();
    const isField = isControl(element) || isEditorHost(element);
    const pictures = this.#operablePictures;
    if (!isField) this.#children(element, style, context, true);
    // A link around something that floats has no size of its own.
    const showsContent = this.lines.hasAnySince(start) || this.#operablePictures > pictures;
    if (isField ? isShown && !isDrawnByLabel(element) : isShown || showsContent)
      this.lines.endElement(start, element, role ?? 'clickable', role !== undefined);
  }

  #frame(element: Element, box: DOMRect, clip: Area): void {
    const { left, top, right, bottom } = intersect(box, clip);
    const scale = box.width / ((element as HTMLElement).offsetWidth || box.width);
    const [x, y] = [box.left + element.clientLeft * scale, box.top + element.clientTop * scale];
    this.lines.addFrame(this.frames.length);
    this.frames.push({
      element,
      clip: {
        left: (left - x) / scale,
        top: (top - y) / scale,
        right: (right - x) / scale,
        bottom: (bottom - y) / scale,
      },
    });
  }
}

const isFarOutside = (element: Element, box: Area, clip: Area): boolean =>
  box.bottom > box.top &&
  (box.top > clip.bottom || (box.bottom < clip.top && box.top + element.scrollHeight < clip.top));

const scrolls = (element: Element, style: CSSStyleDeclaration): boolean =>
  /auto|scroll/.test(style.overflowY) && element.scrollHeight > element.clientHeight + 20;

/** A short label's words are its field's name, and need no line of their own. */
const namesVisibleControl = (element: Element): boolean =>
  element instanceof HTMLLabelElement &&
  (element.control?.checkVisibility() ?? false) &&
  !element.control?.hasAttribute('aria-label') &&
  element.textContent.length < 100;

/** A closed root leaves no trace, but its host is a custom element, or takes up room with no content. */
function looksLikeHost(element: Element, tag: string, style: CSSStyleDeclaration): boolean {
  if (rootOf(element)) return false;
  if (tag.includes('-')) return element.matches(':defined');
  const child = element.firstElementChild;
  if (child)
    return (
      !child.nextElementSibling && !child.checkVisibility() && style.backgroundImage === 'none'
    );
  return !element.textContent.trim() && style.backgroundImage === 'none';
}
