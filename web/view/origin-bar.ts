/** The bar that tells a person which site their keys go to. It shows nothing but the gateway's word. */
import type { Origin } from '../porthole-view';
import type { Origins } from '../state/messages';
import { UNKNOWN_GRACE_MS, describeWarnings, isComplete, judgeOrigins } from '../state/origin';
import { streamOf } from '../state/selectors';
import type { State } from '../state/types';
import type { ShadowTree } from './shadow-tree';

const NOTHING: Origins = { page: null, field: null, first: null };
const ADVICE = 'From the sandbox’s browser. Check it before you type.';

export class OriginBar {
  #shown: Origin | null = null;
  /** Runs from when an origin becomes unknown, and is kept until both are known again. */
  #grace?: { timer: ReturnType<typeof setTimeout>; isOver: boolean };

  constructor(
    private readonly tree: ShadowTree,
    private readonly onChange: () => void,
  ) {}

  /** What the bar shows, or null while it is hidden. */
  get shown(): Origin | null {
    return this.#shown;
  }

  /** Like the banner, the bar stays through a reconnect of its driver, so that nothing moves. */
  update(state: State): void {
    const stream = streamOf(state);
    const told = stream?.origin;
    const isPatient = this.#followGrace(!!told && !isComplete(told));
    if (told) this.#shown = judgeOrigins(told, isPatient ? (this.#shown ?? NOTHING) : undefined);
    else if (!stream && state.lastTurn && this.#shown)
      this.#shown = { ...NOTHING, warnings: ['offline'] };
    else this.#shown = null;
    this.#render(isPatient);
  }

  /** Starts or ends the grace, and says whether it runs. */
  #followGrace(isInDoubt: boolean): boolean {
    if (!isInDoubt) {
      clearTimeout(this.#grace?.timer);
      this.#grace = undefined;
      return false;
    }
    this.#grace ??= {
      isOver: false,
      timer: setTimeout(() => {
        if (this.#grace) this.#grace.isOver = true;
        this.onChange();
      }, UNKNOWN_GRACE_MS),
    };
    return !this.#grace.isOver;
  }

  #render(isChecking: boolean): void {
    const { tree, shown } = this;
    tree.show('origin', !!shown);
    const [warnings, reasons] = shown ? describeWarnings(shown) : ['', ''];
    tree.get('origin').classList.toggle('warns', !!warnings);
    tree.get('origin').classList.toggle('checking', isChecking);
    for (const place of ['page', 'field'] as const) {
      const text = shown ? (shown[place] ?? (isChecking ? 'checking' : 'not known')) : '';
      tree.write(`origin-${place}`, text);
      tree.get(`origin-${place}`).title = text;
    }
    tree.write('origin-warnings', warnings);
    tree.write('origin-reasons', reasons);
    tree.get('origin-reasons').title = reasons;
    tree.write('origin-advice', warnings ? '' : ADVICE);
  }
}
