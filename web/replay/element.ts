/** `<porthole-replay>`: its attributes, methods and events, which porthole-replay.d.ts describes. */
import type * as Published from '../porthole-replay';
import { ReplayView } from './replay-view';
import { placeOfFolder, placeOfLink } from './source';

const PROPERTIES = [
  'src',
  'folder',
  'theme',
  'actions',
  'autoplay',
  'skipIdle',
  'playbackRate',
  'currentTime',
] as const;
/** Every browser plays at these speeds. */
const [SLOWEST, FASTEST] = [0.25, 16];

export class PortholeReplay extends HTMLElement implements Published.PortholeReplay {
  static readonly observedAttributes = ['src', 'folder', 'skip-idle'];

  readonly #view: ReplayView = new ReplayView(this, {
    onChange: () => this.#announce(),
    onSkipIdle: (isOn) => (this.skipIdle = isOn),
  });
  /** The `src` and the `folder` that are open, as JSON. */
  #opened?: string;
  /** A seek or a play that was asked for before the recording was opened. */
  #wishes: { t?: number; plays?: boolean } = {};
  /** The last detail of each event, as JSON. */
  readonly #announced = new Map<string, string>();

  get src(): string {
    return this.getAttribute('src') ?? '';
  }
  set src(value: string | null | undefined) {
    this.#set('src', value);
  }

  get folder(): string {
    return this.getAttribute('folder') ?? '';
  }
  set folder(value: string | null | undefined) {
    this.#set('folder', value);
  }

  get theme(): 'auto' | 'light' | 'dark' {
    const value = this.getAttribute('theme');
    return value === 'light' || value === 'dark' ? value : 'auto';
  }
  set theme(value) {
    this.#set('theme', value);
  }

  get actions(): 'shown' | 'none' {
    return this.getAttribute('actions') === 'none' ? 'none' : 'shown';
  }
  set actions(value) {
    this.#set('actions', value);
  }

  get autoplay(): boolean {
    return this.#isOn('autoplay');
  }
  set autoplay(value) {
    this.#set('autoplay', value);
  }

  get skipIdle(): boolean {
    return this.#isOn('skip-idle');
  }
  set skipIdle(value) {
    this.#set('skip-idle', value);
  }

  get currentTime(): number {
    return this.#wishes.t ?? this.#view.session?.player.position ?? 0;
  }
  set currentTime(value) {
    if (!Number.isFinite(value)) throw new TypeError('currentTime must be a finite number');
    this.#wishes.t = value;
    this.#grantWishes();
  }

  get playbackRate(): number {
    return this.#view.settings.rate;
  }
  set playbackRate(rate) {
    if (!Number.isFinite(rate) || rate < SLOWEST || rate > FASTEST)
      throw new RangeError(`playbackRate must be a number from ${SLOWEST} to ${FASTEST}`);
    this.#view.change({ rate });
  }

  get duration(): number {
    return this.#view.session?.recording.duration ?? 0;
  }

  get state(): Published.ReplayState {
    return this.#view.status.state;
  }

  get recording(): Published.RecordingInfo | null {
    const recording = this.#view.session?.recording;
    return recording?.timeline.head ? { ...recording.timeline.head, state: recording.state } : null;
  }

  play(): void {
    this.#wishes.plays = true;
    this.#grantWishes();
  }

  pause(): void {
    this.#wishes.plays = false;
    this.#grantWishes();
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
    this.#view.fullScreen.onAttached();
    this.#openSoon();
  }

  disconnectedCallback(): void {
    this.#openSoon();
  }

  attributeChangedCallback(name: string): void {
    if (name === 'skip-idle') this.#view.change({ skipsIdle: this.skipIdle });
    else this.#openSoon();
  }

  get #wanted(): string {
    return JSON.stringify(this.isConnected ? [this.src, this.folder] : []);
  }

  /** Opens the recording in a microtask, so that moving the element within its page keeps it. */
  #openSoon(): void {
    queueMicrotask(() => {
      if (this.#opened === this.#wanted) return;
      this.#opened = this.#wanted;
      if (this.autoplay && this.isConnected) this.#wishes.plays ??= true;
      this.#view.open(() => {
        if (!this.isConnected) return null;
        if (this.src) return placeOfLink(this.src);
        return this.folder ? placeOfFolder(this.folder) : null;
      });
      this.#grantWishes();
    });
  }

  #grantWishes(): void {
    const player = this.#view.session?.player;
    if (!player || this.#opened !== this.#wanted) return;
    const { t, plays } = this.#wishes;
    this.#wishes = {};
    if (t !== undefined) player.seek(t);
    if (plays) player.play();
    else if (plays === false) player.pause();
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
    const { status } = this.#view;
    if (this.getAttribute('state') !== status.state) this.setAttribute('state', status.state);
    this.#emitIfNew('statechange', status);
    this.#emitIfNew('timeupdate', { currentTime: this.currentTime, duration: this.duration });
  }

  #emitIfNew<Type extends keyof Published.ReplayEvents>(
    type: Type,
    detail: Published.ReplayEvents[Type],
  ): void {
    const text = JSON.stringify(detail);
    if (this.#announced.get(type) === text) return;
    this.#announced.set(type, text);
    this.dispatchEvent(new CustomEvent(type, { detail, bubbles: true }));
  }
}

// A page that shows several sandboxes may load the module from each.
if (!customElements.get('porthole-replay'))
  customElements.define('porthole-replay', PortholeReplay);
