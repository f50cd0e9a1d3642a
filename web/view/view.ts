/** Wires the parts of the view to its connection, and decides when input may go. */
import { Connection } from '../connection/connection';
import { parseLink } from '../connection/link';
import type { RfbClient } from '../connection/rfb-client';
import { ClipboardSync } from '../input/clipboard';
import type { InputAccess } from '../input/input-access';
import { Keyboard } from '../input/keyboard';
import { Mouse } from '../input/mouse';
import { TouchGestures } from '../input/touch';
import { DesktopResizer } from '../picture/desktop-resizer';
import { Viewport } from '../picture/viewport';
import type { PortholeView, Scale } from '../porthole-view';
import { CONNECTING, NOT_A_LINK, NOT_SECURE, type Status, describeDriver } from '../state/status';
import { Alerts } from './alerts';
import { FullScreen } from './full-screen';
import { render } from './render';
import { ShadowTree } from './shadow-tree';
import { Stats } from './stats';
import { Trays } from './trays';

const NOTICE_MS = 3000;

export interface ViewListener {
  onChange(): void;
  onCopied(text: string): void;
}

export class View implements InputAccess {
  connection?: Connection;
  readonly viewport: Viewport;
  readonly keyboard: Keyboard;
  readonly clipboard: ClipboardSync;
  readonly #tree: ShadowTree;
  readonly trays: Trays;
  readonly #fullScreen: FullScreen;
  readonly #alerts: Alerts;
  readonly #resizer: DesktopResizer;
  #withoutConnection = CONNECTING;
  #wasDriving = false;
  #wasInputRefused = true;
  #noticeTimer?: number;

  constructor(
    private readonly host: PortholeView,
    private readonly listener: ViewListener,
  ) {
    const tree = (this.#tree = new ShadowTree(host.attachShadow({ mode: 'open' })));
    this.viewport = new Viewport(tree.get('viewport'), tree.get('picture'), () => this.update());
    this.clipboard = new ClipboardSync(tree.get('copy'), this);
    this.keyboard = new Keyboard(
      tree.get('field') as HTMLTextAreaElement,
      this,
      this.clipboard,
      () => this.#focusControls(),
    );
    new Mouse(this.viewport, this, this.keyboard);
    new TouchGestures(tree.get('viewport'), this.viewport, this, this.keyboard);
    this.#fullScreen = new FullScreen(host, tree);
    this.trays = new Trays(tree, this, this.keyboard, () =>
      this.#fullScreen.setTyping(this.trays.isOpen),
    );
    this.#alerts = new Alerts(tree);
    this.#resizer = new DesktopResizer(this.viewport);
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

  rfbIfAllowed(): RfbClient | undefined {
    return this.inputRefusal ? undefined : this.connection?.rfb;
  }

  rfbOrExplain(): RfbClient | undefined {
    if (this.inputRefusal && this.status.state === 'live') this.showNotice(this.inputRefusal);
    return this.rfbIfAllowed();
  }

  showNotice(notice: string): void {
    this.#tree.write('notice', notice);
    clearTimeout(this.#noticeTimer);
    this.#noticeTimer = window.setTimeout(() => this.#tree.write('notice', ''), NOTICE_MS);
  }

  focus(options?: FocusOptions): void {
    this.#tree.get(this.rfbIfAllowed() ? 'field' : 'frame').focus(options);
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
              this.#tree.write('stats', stats.describe(counters, roundTripMs)),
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
    this.viewport.setActual(this.host.scale === 'actual');
    this.connection?.session.watchCounters(this.host.stats);
    if (this.isDriving && !this.canControl) void this.host.handBack().catch(() => undefined);
    this.update();
  }

  update(): void {
    const { stream, control, rfb, welcome } = this.connection ?? {};
    if (stream && this.isDriving !== this.#wasDriving) this.clipboard.onNewDriver();
    // A dropped connection leaves the fields as they are, since the turn will go on.
    const isOver = this.#wasDriving && !this.isDriving;
    if (stream && (isOver || !this.rfbIfAllowed())) this.trays.open();
    if (rfb && (this.#wasDriving || control?.driver !== 'agent')) rfb.hasPressed = false;
    if (stream) this.#wasDriving = this.isDriving;
    this.clipboard.mayPaste = welcome?.may_paste ?? true;

    const { focused } = this.#tree;
    render(this.#tree, {
      status: this.status,
      stream,
      canControl: this.canControl,
      mayTakeOver: !this.takeoverRefusal,
      maySendInput: !!this.rfbIfAllowed() || (!stream && this.#wasDriving),
      scale: this.host.scale,
      isFitted: this.viewport.isFitted,
      showsStats: this.host.stats,
    });
    // The focus waits on the frame while what had it is hidden, and a reconnect gives the keyboard back.
    const frame = this.#tree.get('frame');
    if (focused?.closest('[hidden]')) frame.focus({ preventScroll: true });
    else if (
      focused === frame &&
      this.#wasInputRefused &&
      this.rfbIfAllowed() &&
      !matchMedia('(pointer: coarse)').matches
    )
      this.focus({ preventScroll: true });
    this.#wasInputRefused = !this.rfbIfAllowed();

    if (stream)
      this.#resizer.update(
        this.isDriving && stream.resizable ? rfb : undefined,
        this.host.scale === 'remote',
      );
    this.#alerts.update(
      this.canControl && control?.request?.state === 'pending' ? control.request : undefined,
    );
    this.listener.onChange();
  }

  #showPicture(canvas?: HTMLCanvasElement): void {
    this.viewport.show(canvas);
    if (canvas) return;
    this.#wasDriving = false;
    this.clipboard.forget();
    this.trays.open();
    this.#fullScreen.reset();
  }

  #focusControls(): void {
    const buttons = Array.from(this.#tree.get('toolbar').querySelectorAll('button'));
    const first = buttons.find((button) => button.offsetParent) ?? this.#tree.get('frame');
    first.focus();
  }

  #wireButtons(): void {
    const { host } = this;
    const tree = this.#tree;
    const onClick = (id: string, act: () => Promise<void>): void => {
      tree.onClick(
        id,
        () => void act().catch((error: unknown) => this.showNotice((error as Error).message)),
      );
    };
    const takeOver = async (options?: { private: boolean }): Promise<void> => {
      await host.takeOver(options);
      this.keyboard.capture(matchMedia('(pointer: coarse)').matches);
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
    tree.onClick('actual-size', () => setScale(this.viewport.isFitted ? 'actual' : 'fit'));
    tree.onClick('fit-desktop', () => setScale(host.scale === 'remote' ? 'fit' : 'remote'));
    // A click on these leaves the keyboard where it is.
    for (const id of ['actual-size', 'fit-desktop', 'full-screen', 'copy'])
      tree.get(id).addEventListener('mousedown', (event) => event.preventDefault());
    tree.onClick('retry', () => this.open(host.src));
  }
}
