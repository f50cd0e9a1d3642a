/** Wires the parts of the view to its connection, and decides when input may go. */
import { Connection } from '../connection/connection';
import { parseLink } from '../connection/link';
import type { Remote } from '../connection/rfb-client';
import { Clipboard } from '../input/clipboard';
import type { Seat } from '../input/input-access';
import { Keyboard } from '../input/keyboard';
import { Mouse } from '../input/mouse';
import { Fingers } from '../input/touch';
import { Fitter } from '../picture/desktop-resizer';
import { Stage } from '../picture/viewport';
import type { PortholeView, Scale } from '../porthole-view';
import { CONNECTING, NOT_A_LINK, NOT_SECURE, type Status, describeDriver } from '../state/status';
import { Alerts } from './alerts';
import { Cover } from './full-screen';
import { render } from './render';
import { Parts } from './shadow-tree';
import { Stats } from './stats';
import { Trays } from './trays';

const NOTICE_MS = 3000;

export interface ViewListener {
  onChange(): void;
  onCopied(text: string): void;
}

export class View implements Seat {
  connection?: Connection;
  readonly stage: Stage;
  readonly keyboard: Keyboard;
  readonly clipboard: Clipboard;
  readonly #parts: Parts;
  readonly trays: Trays;
  readonly #cover: Cover;
  readonly #alerts: Alerts;
  readonly #fitter: Fitter;
  #withoutConnection = CONNECTING;
  #wasDriving = false;
  #wasOutOfReach = true;
  #noticeTimer?: number;

  constructor(
    private readonly host: PortholeView,
    private readonly listener: ViewListener,
  ) {
    const parts = (this.#parts = new Parts(host.attachShadow({ mode: 'open' })));
    this.stage = new Stage(parts.get('viewport'), parts.get('picture'), () => this.update());
    this.clipboard = new Clipboard(parts.get('copy'), this);
    this.keyboard = new Keyboard(
      parts.get('field') as HTMLTextAreaElement,
      this,
      this.clipboard,
      () => this.#focusControls(),
    );
    new Mouse(this.stage, this, this.keyboard);
    new Fingers(parts.get('viewport'), this.stage, this, this.keyboard);
    this.#cover = new Cover(host, parts);
    this.trays = new Trays(parts, this, this.keyboard, () =>
      this.#cover.setTyping(this.trays.isOpen),
    );
    this.#alerts = new Alerts(parts);
    this.#fitter = new Fitter(this.stage);
    this.#wireButtons();
  }

  get status(): Status {
    return this.connection?.status ?? this.#withoutConnection;
  }

  get canControl(): boolean {
    const { welcome, link } = this.connection ?? {};
    return welcome?.role === 'control' && !link?.viewOnly && !this.host.viewOnly;
  }

  get isDriving(): boolean {
    return this.connection?.control?.driver === 'you';
  }

  /** Why this person cannot take the turn now, if so. */
  get takeoverRefusal(): string | undefined {
    const control = this.connection?.control;
    if (!control) return `The view is not live: ${this.status.message}`;
    if (!this.canControl) return 'This view can only watch.';
    return control.driver === 'other' && control.turn === 'held'
      ? `${describeDriver(control)}.`
      : undefined;
  }

  /** Why their input cannot go now, if so. */
  get inputRefusal(): string | undefined {
    const control = this.connection?.control;
    if (this.takeoverRefusal || !control || this.isDriving) return this.takeoverRefusal;
    if (control.driver === 'other') return `${describeDriver(control)}.`;
    return this.host.takeover === 'button' ? 'Take over first.' : undefined;
  }

  reach(): Remote | undefined {
    return this.inputRefusal ? undefined : this.connection?.remote;
  }

  insist(): Remote | undefined {
    if (this.inputRefusal && this.status.state === 'live') this.tell(this.inputRefusal);
    return this.reach();
  }

  tell(notice: string): void {
    this.#parts.write('notice', notice);
    clearTimeout(this.#noticeTimer);
    this.#noticeTimer = window.setTimeout(() => this.#parts.write('notice', ''), NOTICE_MS);
  }

  focus(options?: FocusOptions): void {
    this.#parts.get(this.reach() ? 'field' : 'frame').focus(options);
  }

  /** Leaves the present link, for this one if there is one. */
  open(src: string): void {
    this.connection?.session.close();
    this.connection = undefined;
    this.#showPicture();
    const link = src ? parseLink(src) : null;
    this.#withoutConnection = !src ? CONNECTING : link ? NOT_SECURE : NOT_A_LINK;
    const stats = new Stats();
    try {
      this.connection = link
        ? new Connection(link, {
            onChange: () => this.update(),
            onPicture: (canvas) => this.#showPicture(canvas),
            onCounters: (counters, roundTripMs) =>
              this.#parts.write('stats', stats.describe(counters, roundTripMs)),
            onCopied: (text) => {
              if (this.canControl) void this.clipboard.onCopied(text);
              this.listener.onCopied(text);
            },
          })
        : undefined;
    } catch (error) {
      if (!(error instanceof DOMException && error.name === 'SecurityError')) throw error;
    }
    this.applySettings();
  }

  applySettings(): void {
    this.stage.setActual(this.host.scale === 'actual');
    this.connection?.session.watchCounters(this.host.stats);
    if (this.isDriving && !this.canControl) void this.host.handBack().catch(() => undefined);
    this.update();
  }

  update(): void {
    const { stream, control, remote, welcome } = this.connection ?? {};
    if (stream && this.isDriving !== this.#wasDriving) this.clipboard.onNewDriver();
    // A dropped connection leaves the fields as they are, since the turn will go on.
    const isOver = this.#wasDriving && !this.isDriving;
    if (stream && (isOver || !this.reach())) this.trays.open();
    if (remote && (this.#wasDriving || control?.driver !== 'agent')) remote.hasPressed = false;
    if (stream) this.#wasDriving = this.isDriving;
    this.clipboard.mayPaste = welcome?.may_paste ?? true;

    const { focused } = this.#parts;
    render(this.#parts, {
      status: this.status,
      stream,
      canControl: this.canControl,
      mayTakeOver: !this.takeoverRefusal,
      maySendInput: !!this.reach() || (!stream && this.#wasDriving),
      scale: this.host.scale,
      isFitted: this.stage.isFitted,
      showsStats: this.host.stats,
    });
    // The focus waits on the frame while what had it is hidden, and a reconnect gives the keyboard back.
    const frame = this.#parts.get('frame');
    if (focused?.closest('[hidden]')) frame.focus({ preventScroll: true });
    else if (
      focused === frame &&
      this.#wasOutOfReach &&
      this.reach() &&
      !matchMedia('(pointer: coarse)').matches
    )
      this.focus({ preventScroll: true });
    this.#wasOutOfReach = !this.reach();

    if (stream)
      this.#fitter.update(
        this.isDriving && stream.resizable ? remote : undefined,
        this.host.scale === 'remote',
      );
    this.#alerts.update(
      this.canControl && control?.request?.state === 'pending' ? control.request : undefined,
    );
    this.listener.onChange();
  }

  #showPicture(canvas?: HTMLCanvasElement): void {
    this.stage.show(canvas);
    if (canvas) return;
    this.#wasDriving = false;
    this.clipboard.forget();
    this.trays.open();
    this.#cover.lift();
  }

  #focusControls(): void {
    const buttons = Array.from(this.#parts.get('toolbar').querySelectorAll('button'));
    const first = buttons.find((button) => button.offsetParent) ?? this.#parts.get('frame');
    first.focus();
  }

  #wireButtons(): void {
    const { host } = this;
    const parts = this.#parts;
    const onClick = (id: string, act: () => Promise<void>): void => {
      parts.onClick(
        id,
        () => void act().catch((error: unknown) => this.tell((error as Error).message)),
      );
    };
    const takeOver = async (options?: { private: boolean }): Promise<void> => {
      await host.takeOver(options);
      this.keyboard.engage(matchMedia('(pointer: coarse)').matches);
    };
    onClick('accept', takeOver);
    onClick('take-over', takeOver);
    onClick('private', () => takeOver({ private: !host.control?.private }));
    onClick('done', () => host.handBack());
    onClick('hand-back', () => host.handBack());
    onClick('decline', () => host.decline());

    const setScale = (scale: Scale): void => {
      host.scale = scale;
      this.applySettings(); // a pinch is undone even if the attribute was already so
    };
    parts.onClick('actual-size', () => setScale(this.stage.isFitted ? 'actual' : 'fit'));
    parts.onClick('fit-desktop', () => setScale(host.scale === 'remote' ? 'fit' : 'remote'));
    // A click on these leaves the keyboard where it is.
    for (const id of ['actual-size', 'fit-desktop', 'full-screen', 'copy'])
      parts.get(id).addEventListener('mousedown', (event) => event.preventDefault());
    parts.onClick('retry', () => this.open(host.src));
  }
}
