/** `<porthole-view>`: its attributes, methods and events, which porthole-view.d.ts describes. */
import type * as Published from './porthole-view';
import { View } from './view/view';

const PROPERTIES = ['src', 'takeover', 'scale', 'theme', 'toolbar', 'viewOnly', 'stats'] as const;

function checkText(text: unknown): void {
  if (typeof text !== 'string')
    throw new TypeError(`the text must be a string, not ${typeof text}`);
}

export class PortholeView extends HTMLElement implements Published.PortholeView {
  static readonly observedAttributes = ['src', 'takeover', 'scale', 'view-only', 'stats'];

  readonly #view: View = new View(this, {
    onChange: () => this.#announce(),
    onCopied: (text) => this.#emit('clipboard', { text }),
  });
  #openSrc = '';
  /** The last detail of each event, as JSON. */
  readonly #announced = new Map<string, string>([
    ['controlchange', '{"control":null}'],
    ['originchange', '{"origin":null}'],
  ]);

  get src(): string {
    return this.getAttribute('src') ?? '';
  }
  set src(value: string | null | undefined) {
    this.#set('src', value);
  }

  get takeover(): 'click' | 'button' {
    return this.#choose('takeover', 'click', 'button');
  }
  set takeover(value) {
    this.#set('takeover', value);
  }

  get scale(): Published.Scale {
    return this.#choose('scale', this.#view.snapshot().defaultScale, 'fit', 'actual', 'remote');
  }
  set scale(value) {
    this.#set('scale', value);
  }

  get theme(): 'auto' | 'light' | 'dark' {
    return this.#choose('theme', 'auto', 'light', 'dark');
  }
  set theme(value) {
    this.#set('theme', value);
  }

  get toolbar(): 'shown' | 'none' {
    return this.#choose('toolbar', 'shown', 'none');
  }
  set toolbar(value) {
    this.#set('toolbar', value);
  }

  get viewOnly(): boolean {
    return this.#isOn('view-only');
  }
  set viewOnly(value) {
    this.#set('view-only', value);
  }

  get stats(): boolean {
    return this.#isOn('stats');
  }
  set stats(value) {
    this.#set('stats', value);
  }

  get state(): Published.ViewState {
    return this.#view.snapshot().status.state;
  }

  get control(): Published.Control | null {
    return this.#view.snapshot().control;
  }

  get origin(): Published.Origin | null {
    return this.#view.snapshot().origin;
  }

  get stream(): Published.ViewEvents['streamchange'] {
    return this.#view.snapshot().stream;
  }

  get canControl(): boolean {
    return this.#view.snapshot().canControl;
  }

  async takeOver(options: { private?: boolean } = {}): Promise<void> {
    const wanted = options.private;
    if (wanted !== undefined && typeof wanted !== 'boolean')
      throw new TypeError('private must be true or false');
    await this.#view.takeOver(wanted);
  }

  handBack(): Promise<void> {
    return this.#view.handBack();
  }

  decline(): Promise<void> {
    return this.#view.decline();
  }

  paste(text: string): void {
    checkText(text);
    this.#view.paste(text);
  }

  type(text: string): void {
    checkText(text);
    this.#view.type(text);
  }

  showKeyboard(): void {
    this.#view.showKeyboard();
  }

  showFiles(): void {
    this.#view.showFiles();
  }

  override focus(options?: FocusOptions): void {
    this.#view.focus(options);
  }

  connectedCallback(): void {
    // A property that was set before the element was defined hides its accessor.
    for (const name of PROPERTIES.filter((each) => Object.hasOwn(this, each))) {
      const value = this[name];
      Reflect.deleteProperty(this, name);
      Reflect.set(this, name, value);
    }
    this.#view.onAttached();
    this.#openSoon();
  }

  disconnectedCallback(): void {
    this.#openSoon();
  }

  attributeChangedCallback(name: string): void {
    if (name === 'src') this.#openSoon();
    else if (this.#openSrc) this.#view.applySettings();
  }

  /**
   * Opens `src` in a microtask, so that moving the element within its page keeps the connection.
   */
  #openSoon(): void {
    queueMicrotask(() => {
      const src = this.isConnected ? this.src : '';
      if (src === this.#openSrc) this.#view.render();
      else this.#view.open((this.#openSrc = src));
    });
  }

  /** Reads an attribute that is one of a few words. Anything else gives `usual`. */
  #choose<Word extends string>(name: string, usual: Word, ...others: Word[]): Word {
    return others.find((word) => word === this.getAttribute(name)) ?? usual;
  }

  /** Reads a boolean attribute. "false" counts as off, since React before 19 writes it so. */
  #isOn(name: string): boolean {
    return !['false', '0', null].includes(this.getAttribute(name));
  }

  #set(name: string, value: string | boolean | null | undefined): void {
    if (typeof value === 'string') this.setAttribute(name, value);
    else this.toggleAttribute(name, !!value);
  }

  #announce(): void {
    const { status, control, origin, stream } = this.#view.snapshot();
    if (this.getAttribute('state') !== status.state) this.setAttribute('state', status.state);
    this.#emitIfNew('statechange', status);
    this.#emitIfNew('controlchange', { control });
    this.#emitIfNew('originchange', { origin });
    this.#emitIfNew('streamchange', stream);
  }

  #emitIfNew<Type extends keyof Published.ViewEvents>(
    type: Type,
    detail: Published.ViewEvents[Type],
  ): void {
    const text = JSON.stringify(detail);
    if (this.#announced.get(type) === text) return;
    this.#announced.set(type, text);
    this.#emit(type, detail);
  }

  #emit<Type extends keyof Published.ViewEvents>(
    type: Type,
    detail: Published.ViewEvents[Type],
  ): void {
    this.dispatchEvent(new CustomEvent(type, { detail, bubbles: true }));
  }
}

// A page that shows several sandboxes may load the module from each.
if (!customElements.get('porthole-view')) customElements.define('porthole-view', PortholeView);
