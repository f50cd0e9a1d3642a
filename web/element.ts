/** `<porthole-view>`: its attributes, methods and events, which porthole-view.d.ts describes. */
import { CONTROL, keysymOf } from './connection/keysyms';
import type { RfbClient } from './connection/rfb-client';
import type * as Published from './porthole-view';
import { View } from './view/view';

const PROPERTIES = ['src', 'takeover', 'scale', 'theme', 'toolbar', 'viewOnly', 'stats'] as const;

const TURN_TIMEOUT_MS = 5000;

const refuse = (cause: string): DOMException => new DOMException(cause, 'InvalidStateError');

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
  readonly #announced = new Map<string, string>([['controlchange', '{"control":null}']]);
  /** Each is asked at every change, until it says that it has settled its promise. */
  readonly #waiters = new Set<() => boolean>();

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
    return this.#choose(
      'scale',
      this.#view.connection?.link.scale ?? 'fit',
      'fit',
      'actual',
      'remote',
    );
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
    return this.#view.status.state;
  }

  get control(): Published.Control | null {
    return structuredClone(this.#view.connection?.control ?? null);
  }

  get stream(): Published.ViewEvents['streamchange'] {
    const { viewers = 0, title = null } = this.#view.connection?.stream ?? {};
    return { viewers, title, ...this.#view.viewport.size };
  }

  get canControl(): boolean {
    return this.#view.canControl;
  }

  async takeOver(options: { private?: boolean } = {}): Promise<void> {
    const wanted = options.private;
    if (wanted !== undefined && typeof wanted !== 'boolean')
      throw new TypeError('private must be true or false');
    if (!this.#view.takeoverRefusal)
      this.#view.connection?.session.send({ type: 'take_over', private: wanted });
    await this.#until(({ turn, private: isPrivate }) => {
      if (this.#view.takeoverRefusal) throw refuse(this.#view.takeoverRefusal);
      return turn === 'held' && isPrivate === (wanted ?? isPrivate);
    });
  }

  async handBack(): Promise<void> {
    this.#view.keyboard.flush();
    if (this.#view.connection?.rfb?.hasPressed) {
      // That input begins a turn, of which no word has come yet.
      const timeout = new Promise((resolve) => setTimeout(resolve, TURN_TIMEOUT_MS));
      await Promise.race([this.#until(({ driver }) => driver !== 'agent'), timeout]);
    }
    if (this.#view.isDriving) this.#endTurn('done');
    await this.#until(({ driver }) => driver !== 'you');
  }

  async decline(): Promise<void> {
    const id = this.control?.request?.id;
    if (id && !this.#view.takeoverRefusal) this.#endTurn('decline');
    await this.#until(({ request }) => {
      if (!request || request.id !== id) return true;
      if (this.#view.takeoverRefusal) throw refuse(this.#view.takeoverRefusal);
      return false;
    });
  }

  paste(text: string): void {
    checkText(text);
    const rfb = this.#rfbForInput();
    const refusal = this.#view.clipboard.refusal(text);
    if (refusal) throw refuse(refusal);
    if (!text) return;
    this.#view.clipboard.send(rfb, text);
    rfb.pressChord([CONTROL, keysymOf('v')]);
  }

  type(text: string): void {
    checkText(text);
    this.#rfbForInput().type(text);
  }

  showKeyboard(): void {
    this.#rfbForInput();
    this.#view.trays.open('keys');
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
    this.#openSoon();
  }

  disconnectedCallback(): void {
    this.#openSoon();
  }

  attributeChangedCallback(name: string): void {
    if (name === 'src') this.#openSoon();
    else if (this.#openSrc) this.#view.applySettings();
  }

  /** Not at once, so that moving the element within its page keeps the connection. */
  #openSoon(): void {
    queueMicrotask(() => {
      const src = this.isConnected ? this.src : '';
      if (src === this.#openSrc) this.#view.update();
      else this.#view.open((this.#openSrc = src));
    });
  }

  #choose<Word extends string>(name: string, usual: Word, ...others: Word[]): Word {
    return others.find((word) => word === this.getAttribute(name)) ?? usual;
  }

  /** React before 19 writes `false` as text. */
  #isOn(name: string): boolean {
    return !['false', '0', null].includes(this.getAttribute(name));
  }

  #set(name: string, value: string | boolean | null | undefined): void {
    if (typeof value === 'string') this.setAttribute(name, value);
    else this.toggleAttribute(name, !!value);
  }

  #rfbForInput(): RfbClient {
    const rfb = this.#view.rfbIfAllowed();
    if (!rfb) throw refuse(this.#view.inputRefusal ?? '');
    this.#view.keyboard.flush();
    return rfb;
  }

  #endTurn(type: 'done' | 'decline'): void {
    this.#view.keyboard.flush();
    const { session, rfb } = this.#view.connection ?? {};
    session?.send({ type, after: rfb?.bytesSent ?? 0 });
  }

  #until(isSo: (control: Published.Control) => boolean): Promise<void> {
    return new Promise((resolve, reject: (error: Error) => void) => {
      const settles = (): boolean => {
        try {
          const { control } = this;
          if (!control) throw refuse(this.#view.takeoverRefusal ?? '');
          if (!isSo(control)) return false;
          resolve();
        } catch (error) {
          reject(error as Error);
        }
        return true;
      };
      if (!settles()) this.#waiters.add(settles);
    });
  }

  #announce(): void {
    for (const settles of this.#waiters) if (settles()) this.#waiters.delete(settles);
    const { state, message } = this.#view.status;
    if (this.getAttribute('state') !== state) this.setAttribute('state', state);
    this.#emitIfNew('statechange', { state, message });
    this.#emitIfNew('controlchange', { control: this.control });
    this.#emitIfNew('streamchange', this.stream);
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
