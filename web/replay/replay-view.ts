/** Builds the parts of `<porthole-replay>`, and connects them to the session that is open. */
import frame from '../view/frame.css';
import { FullScreen } from '../view/full-screen';
import { ShadowTree } from '../view/shadow-tree';
import { ActionList } from './action-list';
import { DownloadTray } from './download-tray';
import { listenForKeys } from './keys';
import type { Settings } from './player';
import { renderPlayback, renderRecording } from './render';
import styles from './replay.css';
import markup from './replay.html';
import { Scrubber } from './scrubber';
import { Session, type Status, statusOfError } from './session';
import type { Place } from './source';
import { Timeline } from './timeline';

const SPEEDS = [0.5, 1, 2, 4, 8, 16];
const IDLE: Status = { state: 'idle', message: '' };

interface Listener {
  onChange(): void;
  onSkipIdle(isOn: boolean): void;
}

export class ReplayView {
  readonly settings: Settings = { rate: 1, skipsIdle: false };
  readonly fullScreen: FullScreen;
  session?: Session;
  readonly #tree: ShadowTree;
  readonly #scrubber: Scrubber;
  readonly #list: ActionList;
  readonly #downloads: DownloadTray;
  /** The status while there is no session. */
  #closedStatus = IDLE;

  constructor(
    host: HTMLElement,
    private readonly listener: Listener,
  ) {
    const root = host.attachShadow({ mode: 'open' });
    const tree = (this.#tree = new ShadowTree(root, { markup, styles: frame + styles }));
    const seek = (t: number): void => this.session?.player.seek(t);
    this.#scrubber = new Scrubber(tree, seek);
    this.#list = new ActionList(tree, seek);
    this.#downloads = new DownloadTray(tree, () => this.session?.recording);
    this.fullScreen = new FullScreen(host, tree, () => undefined);

    for (const id of ['play', 'screen']) tree.onClick(id, () => this.#toggle());
    tree.onClick('skip-idle', () => listener.onSkipIdle(!this.settings.skipsIdle));
    tree.onClick('live', () => {
      this.#jump(Infinity);
      this.session?.player.play();
    });
    this.#speed.addEventListener('change', () => this.change({ rate: Number(this.#speed.value) }));
    listenForKeys(tree.get('frame'), {
      toggle: () => this.#toggle(),
      jump: (seconds) => this.#jump(seconds),
      step: (rows) => this.#list.step(rows),
      changeSpeed: (steps) => this.#changeSpeed(steps),
      press: (id) => tree.get(id).click(),
    });
    this.#showSettings();
  }

  get status(): Status {
    return this.session?.status ?? this.#closedStatus;
  }

  /** Closes what is open, and opens the place that `findPlace` gives, if any. It may throw. */
  open(findPlace: () => Place | null): void {
    this.#close(IDLE);
    try {
      const place = findPlace();
      const video = this.#tree.get('video') as HTMLVideoElement;
      if (place) {
        this.session = new Session(place, video, this.settings, {
          onRecording: () => this.#showRecording(),
          onChange: () => this.#render(),
          onFailure: (status) => {
            this.#close(status);
            this.#render();
          },
        });
      }
    } catch (error) {
      this.#close(statusOfError(error));
    }
    this.#render();
  }

  change(settings: Partial<Settings>): void {
    Object.assign(this.settings, settings);
    this.#showSettings();
    this.session?.player.update();
  }

  focus(options?: FocusOptions): void {
    this.#tree.get('frame').focus(options);
  }

  get #speed(): HTMLSelectElement {
    return this.#tree.get('speed') as HTMLSelectElement;
  }

  #close(status: Status): void {
    this.session?.close();
    this.session = undefined;
    this.#closedStatus = status;
    this.#downloads.reset();
    this.fullScreen.reset();
    this.#showRecording();
  }

  #toggle(): void {
    const player = this.session?.player;
    if (player?.isPlaying) player.pause();
    else player?.play();
  }

  #jump(seconds: number): void {
    if (!this.session) return;
    const { player, recording } = this.session;
    player.seek(Math.min(player.position + seconds, recording.duration));
  }

  #changeSpeed(steps: number): void {
    const { rate } = this.settings;
    const next =
      steps > 0 ? SPEEDS.find((each) => each > rate) : SPEEDS.filter((each) => each < rate).at(-1);
    this.change({ rate: next ?? rate });
  }

  #showSettings(): void {
    const { rate, skipsIdle } = this.settings;
    const speeds = [...new Set([...SPEEDS, rate])].sort((a, b) => a - b);
    this.#speed.replaceChildren(...speeds.map((each) => new Option(`${each}×`, String(each))));
    this.#speed.value = String(rate);
    this.#tree.setPressed('skip-idle', skipsIdle);
  }

  #showRecording(): void {
    const recording = this.session?.recording;
    const timeline = recording?.timeline ?? new Timeline();
    renderRecording(this.#tree, recording);
    this.#scrubber.showTimeline(timeline, recording?.duration ?? 0);
    this.#list.showEntries(timeline.entries);
  }

  #render(): void {
    const t = this.session?.player.position ?? 0;
    renderPlayback(this.#tree, this.status, this.session);
    this.#scrubber.showPosition(t);
    this.#list.showPosition(t);
    this.listener.onChange();
  }
}
