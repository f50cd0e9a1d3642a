/**
 * Runs the state machine in a browser. It holds the state, feeds the machine the events of the
 * sockets, the timer and the tab, and runs the effects on those. The view runs the other effects.
 */
import { INITIAL_STATE, transition } from '../state/machine';
import type { Effect, Link, MachineEvent, State, ViewEffect } from '../state/types';
import { parseLink } from './link';
import { type Delivery, Outbox } from './outbox';
import { RemoteInput } from './remote-input';
import { ResumeToken } from './resume-token';
import type { RfbClient, Size } from './rfb-client';
import { Sockets } from './sockets';

export interface ConnectionListener {
  onEffect(effect: ViewEffect): void;
  /** This canvas is the one to show from now on. */
  onPicture(canvas: HTMLCanvasElement): void;
  /** The connection is back, and this is what became of the input that its break had caught. */
  onResumed(delivery: Delivery): void;
  /** Text was copied in the sandbox. */
  onCopied(text: string): void;
  /** An image was copied in the sandbox. The promise stays open if the rest of it never comes. */
  onImageCopied(png: Promise<Blob>): void;
  /** How many pixels of the device one pixel takes, for a picture of this size. */
  scaleFor(size: Size): number;
  /** Whether the view is scrolled out of sight, or not displayed at all. */
  isOffScreen(): boolean;
}

export class Connection {
  readonly #outbox = new Outbox(() => performance.now());
  /** Use it through `InputAccess`, which asks first. */
  readonly input = new RemoteInput(this.#outbox, () => this.dispatch({ type: 'input-pressed' }));
  #state = INITIAL_STATE;
  #carriesImages = false;
  #sockets?: Sockets;
  #token?: ResumeToken;
  #timer?: number;
  #tabListeners?: AbortController;

  constructor(private readonly listener: ConnectionListener) {}

  get state(): State {
    return this.#state;
  }

  /** Whether this link's gateway has said that it takes images. An older one does not. */
  get carriesImages(): boolean {
    return this.#carriesImages;
  }

  /** The RFB client of the present attempt. */
  get rfb(): RfbClient | undefined {
    return this.#sockets?.rfb;
  }

  /** Leaves the present link, and connects to `src` unless that is empty. */
  open(src: string): void {
    this.#tabListeners?.abort();
    this.dispatch({ type: 'close' });
    this.#carriesImages = false;
    const link = src ? parseLink(src) : null;
    this.#token = link ? new ResumeToken(link) : undefined;
    if (link) this.#listenToTab();
    this.dispatch({
      type: 'open',
      link: link ?? (src ? 'malformed' : 'none'),
      wasInTurn: this.#token?.wasSavedInTurn,
    });
  }

  /**
   * Moves the machine on, and runs the effects before it returns. An effect may dispatch in turn,
   * as when the host page's listener sets an attribute, so the new state is put in place first.
   */
  dispatch(event: MachineEvent): void {
    const { state, effects } = transition(this.#state, event, {
      now: performance.now(),
      random: Math.random(),
      isOnline: navigator.onLine,
      isHidden: document.hidden,
      isOffScreen: this.listener.isOffScreen(),
    });
    this.#state = state;
    for (const effect of effects) this.#run(effect);
  }

  #run(effect: Effect): void {
    switch (effect.type) {
      case 'open-channel':
        return this.#openChannel(effect.link);
      case 'open-rfb':
        this.#outbox.onWelcome(effect.welcome.connection, effect.welcome.previous);
        return void this.#sockets?.openRfb(effect.welcome.ticket);
      case 'resume-input':
        if (this.rfb)
          this.listener.onResumed(this.#outbox.resume(this.rfb.socket, effect.isSameTurn));
        return;
      case 'drop-input':
        this.input.releaseAll();
        return this.#outbox.clear();
      case 'close-sockets':
        this.#outbox.onBreak();
        this.input.releaseAll();
        this.#sockets?.close();
        this.#sockets = undefined;
        return;
      case 'send':
        return this.#sockets?.send(effect.message);
      case 'end-turn':
        return this.#outbox.whenSent(() =>
          this.#sockets?.send({ type: effect.answer, after: this.rfb?.socket.bytesSent ?? 0 }),
        );
      case 'set-timer':
        clearTimeout(this.#timer);
        this.#timer = window.setTimeout(() => this.dispatch({ type: 'timer' }), effect.delayMs);
        return;
      case 'clear-timer':
        return clearTimeout(this.#timer);
      case 'set-token':
        if (this.#token) this.#token.value = effect.token;
        return;
      case 'save-token':
        return this.#token?.save(effect.isInTurn);
      case 'restore-token':
        return this.#token?.restore();
      default:
        return this.listener.onEffect(effect);
    }
  }

  #openChannel(link: Link): void {
    try {
      this.#sockets = new Sockets(link, this.#token, {
        onEvent: (event) => this.dispatch(event),
        onPicture: (canvas) => this.listener.onPicture(canvas),
        onCopied: (text) => this.listener.onCopied(text),
        onImagesCarried: () => (this.#carriesImages = true),
        onImageCopied: (png) => this.listener.onImageCopied(png),
        scaleFor: (size) => this.listener.scaleFor(size),
      });
    } catch (error) {
      // A page on https may not open a socket without TLS.
      if (!(error instanceof DOMException && error.name === 'SecurityError')) throw error;
      this.dispatch({ type: 'socket-forbidden' });
    }
  }

  /** Follows the tab until the next `open`, so that a removed element can be collected. */
  #listenToTab(): void {
    const { signal } = (this.#tabListeners = new AbortController());
    const forward = (target: EventTarget, name: string, event: MachineEvent): void =>
      target.addEventListener(name, () => this.dispatch(event), { signal });
    // No release of a key or a button would be seen after these.
    window.addEventListener('blur', () => this.input.releaseAll(), { signal });
    document.addEventListener('visibilitychange', () => this.input.releaseAll(), { signal });
    forward(document, 'visibilitychange', { type: 'visibility' });
    forward(window, 'online', { type: 'online' });
    forward(window, 'pagehide', { type: 'page-hide' });
  }
}
