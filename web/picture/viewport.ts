/** Where the picture is shown, and how large: fitted, at its own size, or zoomed by a pinch. */
import type { Point, Size } from '../connection/rfb-client';

const MAX_PINCHED_SCALE = 3;
/** The least scale at which a form can be read on a phone. */
const CLOSE_UP_SCALE = 0.75;

const clamp = (value: number, low: number, high: number): number =>
  Math.max(low, Math.min(value, high));

export class Viewport {
  /** The number of CSS pixels that one pixel of the picture takes. */
  scale = 1;
  #canvas?: HTMLCanvasElement;
  #isActual = false;
  #pinchedScale?: number;
  #isCloseUp = false;
  /** Where the picture's corner is held in the browser's window, while a button is down. */
  #pinnedAt?: Point;
  #size: Size = { width: 0, height: 0 };
  /** Where the person last pressed, which is probably where they are typing. */
  #lastPress?: Point;
  /** Watches the canvas, since noVNC reports a new size or cursor only by changing it. */
  readonly #canvasObserver = new MutationObserver(() => this.#onCanvas());

  constructor(
    private readonly element: HTMLElement,
    readonly picture: HTMLElement,
    private readonly onChange: () => void,
  ) {
    new ResizeObserver(() => {
      this.#layOut();
      this.#revealLastPress();
      onChange();
    }).observe(element, { box: 'border-box' });
  }

  get size(): Size {
    return this.#size;
  }

  get availableSize(): Size {
    const { width, height } = this.element.getBoundingClientRect();
    return { width: Math.floor(width), height: Math.floor(height) };
  }

  get isFitted(): boolean {
    return !this.#isActual && !this.#pinchedScale && !this.#isCloseUp;
  }

  /** The scale of a picture of this size, which need not be shown yet. */
  scaleFor(size: Size): number {
    const isShown = size.width === this.#size.width && size.height === this.#size.height;
    // Until then the view's height may not be final, since it can follow the picture's shape.
    return isShown ? this.scale : this.#isActual ? 1 : this.element.offsetWidth / size.width;
  }

  /** Shows this canvas in place of the last. With no canvas, it removes the picture. */
  show(canvas?: HTMLCanvasElement): void {
    if (canvas === this.#canvas) return;
    this.#canvasObserver.disconnect();
    this.#canvas?.remove();
    this.#canvas = canvas;
    if (canvas) {
      canvas.role = 'img';
      canvas.ariaLabel = 'Remote screen';
      this.picture.prepend(canvas);
      this.#canvasObserver.observe(canvas, { attributeFilter: ['width', 'height', 'style'] });
    }
    this.#onCanvas();
  }

  setActual(isActual: boolean): void {
    this.#isActual = isActual;
    this.#pinchedScale = undefined;
    this.#layOut();
  }

  /** Shows the place of the last press at a size that can be read, where all of it would be tiny. */
  setCloseUp(isCloseUp: boolean): void {
    if (isCloseUp === this.#isCloseUp) return;
    this.#isCloseUp = isCloseUp;
    this.#layOut();
    this.#revealLastPress();
  }

  /** Holds the picture's place and scale until `unpin`, whatever else changes size. */
  pin(): void {
    const { x, y } = this.picture.getBoundingClientRect();
    this.#pinnedAt = { x, y };
  }

  unpin(): void {
    if (!this.#pinnedAt) return;
    this.#pinnedAt = undefined;
    this.picture.style.translate = '';
    this.#layOut();
  }

  /** Moves a pinned picture back to its place. Call it after a change of what is around it. */
  keepPinned(): void {
    if (!this.#pinnedAt) return;
    this.picture.style.translate = '';
    const { x, y } = this.picture.getBoundingClientRect();
    this.picture.style.translate = `${this.#pinnedAt.x - x}px ${this.#pinnedAt.y - y}px`;
  }

  /** The picture's pixel at a point of the browser's window, or the nearest one. */
  pixelAt(client: Point): Point {
    // The canvas, since a page may give the picture's part a border.
    const box = (this.#canvas ?? this.picture).getBoundingClientRect();
    const { width, height } = this.#size;
    return {
      x: clamp(Math.floor(((client.x - box.left) / box.width) * width), 0, width - 1),
      y: clamp(Math.floor(((client.y - box.top) / box.height) * height), 0, height - 1),
    };
  }

  /**
   * Notes where the person pressed. An IME's window opens at that pixel, and the pixel stays in
   * sight when a phone's keyboard shrinks the view.
   */
  markPress(pixel: Point): void {
    this.#lastPress = pixel;
    this.picture.style.setProperty('--mark-x', `${(100 * pixel.x) / this.#size.width}%`);
    this.picture.style.setProperty('--mark-y', `${(100 * pixel.y) / this.#size.height}%`);
  }

  /** Zooms so that the pixel lies at that point of the browser's window. */
  pinch(scale: number, pixel: Point, client: Point): void {
    this.#pinchedScale = scale > this.#fitScale() ? Math.min(scale, MAX_PINCHED_SCALE) : undefined;
    this.#isActual = this.#isCloseUp = false;
    this.#layOut();
    const box = this.picture.getBoundingClientRect();
    this.element.scrollBy(
      box.left + pixel.x * this.scale - client.x,
      box.top + pixel.y * this.scale - client.y,
    );
    this.onChange();
  }

  #onCanvas(): void {
    const { width = 0, height = 0 } = this.#canvas ?? {};
    const cursor = this.#canvas?.style.cursor ?? '';
    this.picture.style.setProperty('--cursor', cursor.startsWith('url') ? cursor : 'default');
    if (width === this.#size.width && height === this.#size.height) return;
    this.#size = { width, height };
    this.#lastPress = undefined;
    this.#layOut();
    this.onChange();
  }

  #fitScale(): number {
    const { element, picture } = this;
    const canvas = this.#canvas ?? picture; // the difference is a border that the page has added
    const width = element.offsetWidth - (picture.offsetWidth - canvas.offsetWidth);
    const height = element.offsetHeight - (picture.offsetHeight - canvas.offsetHeight);
    return Math.max(0, Math.min(width / this.#size.width, height / this.#size.height));
  }

  #layOut(): void {
    const { width, height } = this.#size;
    if (!width) this.scale = 1;
    else if (!this.#pinnedAt) {
      this.element.parentElement?.style.setProperty('--shape', `${width} / ${height}`);
      const usual = Math.max(this.#fitScale(), this.#isCloseUp ? CLOSE_UP_SCALE : 0);
      this.scale = this.#pinchedScale ?? (this.#isActual ? 1 : usual);
    }
    this.element.classList.toggle('fitted', this.isFitted);
    this.element.tabIndex = this.isFitted ? -1 : 0; // so that keys can scroll it
    this.picture.style.width = `${width * this.scale}px`;
    this.picture.style.height = `${height * this.scale}px`;
    this.keepPinned();
  }

  /** Scrolls the last press to the middle, unless it is well in sight. */
  #revealLastPress(): void {
    if (!this.#lastPress || this.#pinnedAt) return;
    const reveal = (place: number, start: number, length: number): number =>
      place < start + 0.2 * length || place > start + 0.8 * length ? place - length / 2 : start;
    const { scrollLeft, scrollTop, clientWidth, clientHeight } = this.element;
    this.element.scrollTo(
      reveal(this.#lastPress.x * this.scale, scrollLeft, clientWidth),
      reveal(this.#lastPress.y * this.scale, scrollTop, clientHeight),
    );
  }
}
