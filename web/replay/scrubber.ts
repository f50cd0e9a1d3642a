/** The slider for the position, with the timeline drawn on it. */
import type { ShadowTree } from '../view/shadow-tree';
import { spanPath, tickPath } from './marks';
import { itemAt } from './search';
import type { Timeline } from './timeline';
import { clock } from './words';

/** What happened at `t`, in a few words. Only an entry within `reach` seconds counts. */
function happening(timeline: Timeline, t: number, reach: number): string {
  const turn = itemAt(timeline.turns, t);
  if (turn && t < turn.end) return turn.isPrivate ? 'Private turn' : 'A person drives';
  const entry = itemAt(timeline.entries, t + reach);
  if (entry && entry.t >= t - reach) return entry.title;
  return t < (itemAt(timeline.idles, t)?.end ?? 0) ? 'Idle' : '';
}

export class Scrubber {
  readonly #slider: HTMLInputElement;
  #timeline?: Timeline;
  #duration = 0;
  #isHeld = false;

  constructor(
    private readonly tree: ShadowTree,
    seek: (t: number) => void,
  ) {
    const slider = (this.#slider = tree.get('position') as HTMLInputElement);
    slider.addEventListener('input', () => seek(slider.valueAsNumber * this.#duration));
    slider.addEventListener('pointerdown', () => (this.#isHeld = true));
    slider.addEventListener('pointermove', ({ clientX }) => this.#showTip(clientX));
    for (const type of ['pointerup', 'pointercancel', 'pointerleave', 'change']) {
      slider.addEventListener(type, () => {
        this.#isHeld = false;
        tree.show('tip', false);
      });
    }
  }

  showTimeline(timeline: Timeline, duration: number): void {
    this.#timeline = timeline;
    this.#duration = duration;
    const { entries, turns, idles } = timeline;
    const paths = {
      'idle-marks': spanPath(idles, duration),
      'turn-marks': spanPath(
        turns.filter(({ isPrivate }) => !isPrivate),
        duration,
      ),
      'private-marks': spanPath(
        turns.filter(({ isPrivate }) => isPrivate),
        duration,
      ),
      'action-marks': tickPath(
        entries.filter(({ type }) => type !== 'end'),
        duration,
      ),
    };
    for (const [id, path] of Object.entries(paths)) this.tree.get(id).setAttribute('d', path);
  }

  showPosition(t: number): void {
    const share = this.#duration > 0 ? Math.min(t / this.#duration, 1) : 0;
    if (!this.#isHeld) this.#slider.valueAsNumber = share;
    const words = this.#timeline ? happening(this.#timeline, t, 0) : '';
    const text = `${clock(t)} of ${clock(this.#duration)}${words && `, ${words}`}`;
    if (this.#slider.ariaValueText !== text) this.#slider.ariaValueText = text;
  }

  #showTip(clientX: number): void {
    const { left, width } = this.tree.get('marks').getBoundingClientRect();
    if (!this.#timeline || width === 0) return;
    const share = Math.min(Math.max((clientX - left) / width, 0), 1);
    const t = share * this.#duration;
    const words = happening(this.#timeline, t, (4 * this.#duration) / width);
    this.tree.write('tip', `${clock(t)}${words && ` · ${words}`}`);
    this.tree.get('tip').style.setProperty('--share', String(share));
    this.tree.show('tip', true);
  }
}
