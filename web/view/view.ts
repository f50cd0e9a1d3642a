/** Builds the parts of the view, connects them, and runs the state machine's effects on them. */
import { Connection } from '../connection/connection';
import type { Delivery } from '../connection/outbox';
import { ClipboardSync } from '../input/clipboard';
import { InputAccess } from '../input/input-access';
import { Keyboard } from '../input/keyboard';
import { Mouse } from '../input/mouse';
import { TouchGestures } from '../input/touch';
import { DesktopResizer } from '../picture/desktop-resizer';
import { Viewport } from '../picture/viewport';
import type { Control, Origin, PortholeView, Scale, ViewEvents } from '../porthole-view';
import {
  canControl,
  controlOf,
  inputWaits,
  isDriving,
  requestToAnswer,
  statusOf,
  streamOf,
} from '../state/selectors';
import type { ViewEffect } from '../state/types';
import { Alerts } from './alerts';
import { FilesTray } from './files-tray';
import { Focus } from './focus';
import { FullScreen } from './full-screen';
import { Notice } from './notice';
import { OriginBar } from './origin-bar';
import { wirePictureButtons } from './picture-buttons';
import { render } from './render';
import { ShadowTree } from './shadow-tree';
import { TEMPLATE } from './template';
import { watchSight } from './sight';
import { Stats } from './stats';
import { TextCommands } from './text-commands';
import { Trays } from './trays';
import { TurnButtons } from './turn-buttons';
import { TurnCommands } from './turn-commands';

const DELIVERY_NOTICES: Record<Delivery, string> = {
  whole: '',
  doubtful: 'The connection broke, and your last keys may not have arrived. Check what you typed.',
  lost: 'The connection broke, and your last keys did not arrive. Check what you typed.',
};

/** What the element publishes of the view, as plain data that the host page may keep or change. */
export interface Snapshot {
  status: ViewEvents['statechange'];
  control: Control | null;
  origin: Origin | null;
  stream: ViewEvents['streamchange'];
  canControl: boolean;
  /** The scale that the link asks for, which holds while the element has none of its own. */
  defaultScale: Scale;
}

export interface ViewListener {
  /** The snapshot may have changed. */
  onChange(): void;
  /** Text was copied in the sandbox. */
  onCopied(text: string): void;
}

/** The public members are all that the element knows of the view. None of them hands out a part. */
export class View {
  readonly #connection = new Connection({
    onEffect: (effect) => this.#run(effect),
    onPicture: (canvas) => this.#viewport.show(canvas),
    onResumed: (delivery) => (this.#news = DELIVERY_NOTICES[delivery]),
    onCopied: (text) => this.#onCopied(text),
    onImageCopied: (png) => this.#onImageCopied(png),
    scaleFor: (size) => this.#viewport.scaleFor(size) * devicePixelRatio,
    isOffScreen: () => this.#isOffScreen,
  });
  readonly #tree: ShadowTree;
  readonly #notice: Notice;
  readonly #focus: Focus;
  readonly #viewport: Viewport;
  readonly #resizer: DesktopResizer;
  readonly #clipboard: ClipboardSync;
  readonly #keyboard: Keyboard;
  readonly #fullScreen: FullScreen;
  readonly #trays: Trays;
  readonly #files: FilesTray;
  readonly #alerts: Alerts;
  readonly #origin: OriginBar;
  readonly #turn: TurnCommands;
  readonly #text: TextCommands;
  readonly #turnButtons: TurnButtons;
  #stats = new Stats();
  /** What the next render is to tell the person. */
  #news = '';
  #isKeyboardDue = false;
  #isOffScreen = false;

  constructor(
    private readonly host: PortholeView,
    private readonly listener: ViewListener,
  ) {
    const tree = (this.#tree = new ShadowTree(host.attachShadow({ mode: 'open' }), TEMPLATE));
    const notice = (this.#notice = new Notice(tree));
    const access = new InputAccess(this.#connection, (text) => notice.show(text));
    this.#viewport = new Viewport(tree.get('viewport'), tree.get('picture'), () => this.render());
    this.#resizer = new DesktopResizer(this.#viewport);

    this.#clipboard = new ClipboardSync(tree.get('copy'), access);
    const field = tree.get('field') as HTMLTextAreaElement;
    this.#keyboard = new Keyboard(field, access, this.#clipboard, () =>
      this.#focus.moveToToolbar(),
    );
    this.#focus = new Focus(tree, access, this.#keyboard);
    new Mouse(this.#viewport, access, this.#keyboard);
    new TouchGestures(tree.get('viewport'), this.#viewport, access, this.#keyboard);

    this.#fullScreen = new FullScreen(host, tree, (isCramped) =>
      this.#viewport.setCloseUp(isCramped),
    );
    this.#trays = new Trays(tree, access, this.#keyboard, this.#focus, () =>
      this.#fullScreen.setTyping(this.#trays.isOpen),
    );
    this.#files = new FilesTray(
      host,
      tree,
      this.#connection,
      access,
      this.#focus,
      notice,
      this.#trays,
    );
    this.#alerts = new Alerts(tree);
    this.#origin = new OriginBar(tree, () => this.render());
    this.#turn = new TurnCommands(this.#connection, this.#keyboard, this.#files);
    this.#text = new TextCommands(access, this.#keyboard, this.#clipboard, this.#trays);
    this.#turnButtons = new TurnButtons(tree, host, this.#focus, notice, this.#files);
    wirePictureButtons(tree, host, this.#viewport, this);
    watchSight(tree.get('frame'), (isOffScreen) => {
      if (isOffScreen === this.#isOffScreen) return;
      this.#isOffScreen = isOffScreen;
      this.#connection.dispatch({ type: 'visibility' });
    });
  }

  snapshot(): Snapshot {
    const { state } = this.#connection;
    const status = statusOf(state);
    const { viewers = 0, title = null } = streamOf(state) ?? {};
    return {
      status: { state: status.state, message: status.message },
      control: structuredClone(controlOf(state)),
      origin: structuredClone(this.#origin.shown),
      stream: { viewers, title, ...this.#viewport.size },
      canControl: canControl(state),
      defaultScale: state.link?.scale ?? 'fit',
    };
  }

  /** Leaves the present link, and connects to `src` unless that is empty. */
  open(src: string): void {
    this.#stats = new Stats();
    this.#connection.open(src);
    this.applySettings();
    if (inputWaits(this.#connection.state)) this.#focus.takeKeyboard();
  }

  /** Restores what the browser takes from an element that is moved within its page. */
  onAttached(): void {
    this.#fullScreen.onAttached();
    this.#focus.restore();
  }

  /** Reads the element's attributes again. It also undoes a pinch. */
  applySettings(): void {
    const { scale, takeover, viewOnly, stats } = this.host;
    this.#viewport.setActual(scale === 'actual');
    this.#connection.dispatch({ type: 'settings', settings: { takeover, viewOnly, stats } });
  }

  /** Brings every part into line with the state, and then tells the listener. */
  render(): void {
    const { state, rfb } = this.#connection;
    const { scale } = this.host;
    this.#origin.update(state);
    this.#focus.keepDuring(() =>
      render(this.#tree, state, { scale, isFitted: this.#viewport.isFitted }),
    );
    this.#files.update();
    if (this.#isKeyboardDue) this.#focus.takeKeyboard();
    this.#isKeyboardDue = false;
    this.#viewport.keepPinned();
    rfb?.followScale();
    this.#turnButtons.update();
    const stream = streamOf(state);
    if (stream) {
      this.#resizer.update(
        isDriving(state) && stream.resizable ? rfb : undefined,
        scale === 'remote',
      );
      this.#clipboard.update(stream.copy_left);
    }
    const control = controlOf(state);
    this.#notice.follow(control?.driver ?? (inputWaits(state) ? 'you' : ''));
    if (this.#news) this.#notice.show(this.#news);
    this.#news = '';
    this.#alerts.update(requestToAnswer(state));
    this.#turn.update();
    this.listener.onChange();
  }

  takeOver(wantsPrivate?: boolean): Promise<void> {
    return this.#turn.takeOver(wantsPrivate);
  }

  handBack(): Promise<void> {
    return this.#turn.handBack();
  }

  decline(): Promise<void> {
    return this.#turn.decline();
  }

  paste(text: string): void {
    this.#text.paste(text);
  }

  type(text: string): void {
    this.#text.type(text);
  }

  showKeyboard(): void {
    this.#text.showKeyboard();
  }

  showFiles(): void {
    this.#files.show();
  }

  focus(options?: FocusOptions): void {
    this.#focus.enter(options);
  }

  #run(effect: ViewEffect): void {
    switch (effect.type) {
      case 'render':
        return this.render();
      case 'show-picture':
        if (!this.#viewport.size.width) this.#viewport.show(this.#connection.rfb?.canvas);
        return;
      case 'reset-view':
        this.#clipboard.forget();
        this.#files.update();
        this.#trays.open();
        this.#viewport.show();
        return this.#fullScreen.reset();
      case 'show-stats':
        return this.#tree.write('stats', this.#stats.describe(effect.counters, effect.roundTripMs));
      case 'close-trays':
        return this.#trays.open();
      case 'turn-changed':
        return this.#clipboard.onNewDriver();
      case 'take-keyboard':
        this.#isKeyboardDue = true; // the field may be hidden until the render
        return;
      case 'leave-keyboard':
        if (controlOf(this.#connection.state)?.driver === 'agent')
          this.#news ||= 'Your turn has ended, and the agent goes on.';
        return this.#focus.leaveKeyboard();
      case 'flush-input':
        return this.#keyboard.flush();
      case 'start-hand-back':
        return void this.host.handBack().catch(() => undefined);
      default:
        return effect satisfies never;
    }
  }

  #onCopied(text: string): void {
    if (canControl(this.#connection.state)) void this.#clipboard.onCopied(text);
    this.listener.onCopied(text);
  }

  #onImageCopied(png: Promise<Blob>): void {
    if (canControl(this.#connection.state)) void this.#clipboard.onImageCopied(png);
  }
}
