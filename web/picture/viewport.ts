/** Where the picture is shown, and how large: fitted, at its own size, or zoomed by a pinch. */
import type { Point, Size } from '../connection/rfb-client';

const MAX_PINCHED_SCALE = 3;

const clamp = (value: number, low: number, high: number): number =>
  Math.max(low, Math.min(value, high));

export class Viewport {
  /** The number of CSS pixels that one pixel of the picture takes. */
  scale = 1;
  #canvas?: HTMLCanvasElement;
  #isActual = false;
  #pinchedScale?: number;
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
      if (this.#lastPress) this.#reveal(this.#lastPress);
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
    return !this.#isActual && !this.#pinchedScale;
  }

  /** Shows this canvas in place of the last. With no canvas, it removes the picture. */
  show(canvas?: HTMLCanvasElement): void {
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

  /** The picture's pixel at a point of the browser's window, or the nearest one. */
  pixelAt(client: Point): Point {
    const box = this.picture.getBoundingClientRect();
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
    this.#isActual = false;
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
    if (width) this.element.style.setProperty('--shape', `${width} / ${height}`);
    this.#layOut();
    this.onChange();
  }

  #fitScale(): number {
    const { offsetWidth, offsetHeight } = this.element;
    return Math.min(offsetWidth / this.#size.width, offsetHeight / this.#size.height);
  }

  #layOut(): void {
    const { width, height } = this.#size;
    this.scale = width ? (this.#pinchedScale ?? (this.#isActual ? 1 : this.#fitScale())) : 1;
    this.element.classList.toggle('fitted', this.isFitted);
    this.picture.style.width = `${width * this.scale}px`;
    this.picture.style.height = `${height * this.scale}px`;
  }

  #reveal(pixel: Point): void {
    const { scrollTop, clientHeight } = this.element;
    const y = pixel.y * this.scale;
    if (y < scrollTop || y > scrollTop + 0.8 * clientHeight)
      this.element.scrollTop = y - clientHeight / 2;
  }
}
