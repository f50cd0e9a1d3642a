/** Shows a session's state in the parts that have no state of their own. */
import type { ShadowTree } from '../view/shadow-tree';
import { CLOCK_SLACK_S } from './action-list';
import { LIVE_S } from './player';
import type { Recording } from './recording';
import { indexAt, itemAt } from './search';
import type { Session, Status } from './session';
import type { Timeline } from './timeline';
import { clock } from './words';

/** The place of an action stays marked on the picture this long, and for this many rows. */
const [RING_S, RING_ENTRIES] = [1, 4];

function noteOn({ state, timeline }: Recording): string {
  if (state === 'interrupted') return 'Interrupted: this recording was not stopped properly.';
  if (state !== 'failed') return '';
  return `The recording ended early${timeline.end?.error ? `: ${timeline.end.error}` : '.'}`;
}

export function renderRecording(tree: ShadowTree, recording?: Recording): void {
  const head = recording?.timeline.head;
  const date = new Date(head?.startedAt ?? NaN);
  const format = { dateStyle: 'medium', timeStyle: 'short' } as const;
  tree.write('label', head?.label ?? 'Recording');
  tree.write('date', isNaN(date.getTime()) ? '' : date.toLocaleString(undefined, format));
  tree.write('note', recording && !recording.mayGrow ? noteOn(recording) : '');
  tree.show('live', recording?.state === 'recording');
}

function renderRing(tree: ShadowTree, timeline: Timeline | undefined, t: number): void {
  const entries = timeline?.entries ?? [];
  const end = indexAt(entries, t + CLOCK_SLACK_S) + 1;
  const recent = entries.slice(Math.max(end - RING_ENTRIES, 0), end);
  const point = recent.filter((entry) => entry.point && t - entry.t < RING_S).at(-1)?.point;
  const size = itemAt(timeline?.sizes ?? [], t + CLOCK_SLACK_S);
  tree.get('overlay').toggleAttribute('hidden', !point || !size);
  if (!point || !size) return;
  tree.get('overlay').setAttribute('viewBox', `0 0 ${size.width} ${size.height}`);
  tree.get('ring').setAttribute('transform', `translate(${point.join(' ')})`);
}

export function renderPlayback(tree: ShadowTree, status: Status, session?: Session): void {
  const { player, recording } = session ?? {};
  const [t, duration] = [player?.position ?? 0, recording?.duration ?? 0];
  const frame = tree.get('frame');
  frame.dataset.state = status.state;
  frame.classList.toggle('waiting', !!player?.hasPicture && player.isWaiting);
  frame.classList.toggle('running', !!player?.isPlaying);
  tree.write('message', status.message);
  tree.show('bar', !!session);
  tree.show('side', !!recording?.timeline.head);
  tree.write('time', `${clock(Math.min(t, duration))} / ${clock(duration)}`);
  const play = tree.get('play');
  const name = player?.isPlaying ? 'Pause' : 'Play';
  if (play.title !== name) play.title = play.ariaLabel = name;
  tree.get('live').classList.toggle('at-end', !!player?.isPlaying && duration - t < LIVE_S);

  const turn = itemAt(recording?.timeline.turns ?? [], t + CLOCK_SLACK_S);
  const words = turn?.isPrivate ? 'Private turn: not recorded' : 'A person drives';
  tree.write('turn', turn && t + CLOCK_SLACK_S < turn.end ? words : '');
  renderRing(tree, recording?.timeline, t);
}
