/** Brings the banner, the message and the toolbar into line with the state. Users' text stays text. */
import type { Scale } from '../porthole-view';
import {
  canControl,
  inputWaits,
  isDriving,
  mayCarryOn,
  showsInputControls,
  statusOf,
  streamOf,
  takeoverRefusal,
} from '../state/selectors';
import { describeDriver } from '../state/status';
import type { State } from '../state/types';
import type { ShadowTree } from './shadow-tree';

/** How the picture is scaled, which is no concern of the state machine. */
export interface Zoom {
  scale: Scale;
  isFitted: boolean;
}

function renderMessage(tree: ShadowTree, state: State): void {
  const status = statusOf(state);
  const isElsewhere = mayCarryOn(state) && !!streamOf(state);
  const isLive = status.state === 'live' && !isElsewhere;
  tree.get('frame').dataset.state = status.state;
  tree.write('headline', isLive ? '' : status.message);
  tree.write('detail', status.detail);
  tree.get('message').classList.toggle('silent', isLive);
  tree.show('continue', isElsewhere);
  tree.show('retry', status.state === 'ended');
  tree.show('stats', state.settings.stats && !!streamOf(state));
}

/** The banner stays through a reconnect of its driver, so that nothing moves. */
function renderBanner(tree: ShadowTree, state: State): void {
  const request = (streamOf(state)?.control ?? state.lastTurn)?.request;
  const isPending = request?.state === 'pending';
  const isMine = isDriving(state) || inputWaits(state);
  const heading = isPending
    ? canControl(state)
      ? 'The agent needs you'
      : 'The agent is waiting for a person'
    : isMine
      ? 'Press Done when you have finished'
      : 'The agent asked for help';
  tree.show('banner', !!request);
  tree.write('heading', request ? heading : '');
  tree.write('reason', request?.reason ?? '');
  const reason = tree.get('reason');
  reason.tabIndex = reason.scrollHeight > reason.clientHeight ? 0 : -1; // so that keys can scroll it
  tree.show('accept', canControl(state) && isPending);
  tree.show('done', isMine);
  tree.show('banner-badge', isMine);
  tree.show('decline', canControl(state) && (isPending || isMine));
}

function renderToolbar(tree: ShadowTree, state: State, zoom: Zoom): void {
  const stream = streamOf(state);
  const showsInput = showsInputControls(state);
  const control = stream?.control;
  const isMine = isDriving(state);
  const frame = tree.get('frame');
  frame.dataset.driver = control?.driver ?? '';
  frame.classList.toggle('can-control', canControl(state) && !!control);
  frame.classList.toggle('takes-input', showsInput);
  frame.classList.toggle('driving', isMine || inputWaits(state));
  const elsewhere = mayCarryOn(state) ? 'You are driving elsewhere' : undefined;
  tree.write('driver', control ? (elsewhere ?? describeDriver(control)) : 'Not live');
  tree.write('title', stream?.title ?? '');
  tree.write('viewer-count', String(stream?.viewers ?? 0));
  tree.show('viewers', !!stream);
  tree.show('role', !!stream && !canControl(state));

  tree.show('take-over', !takeoverRefusal(state) && !isMine && !control?.request);
  tree.show('hand-back', isMine && !control?.request);
  tree.show('toolbar-badge', isMine && !control?.request);
  tree.show('private', isMine);
  tree.setPressed('private', isMine && !!control?.private);
  for (const id of ['field', 'keyboard', 'open-keys', 'open-fill']) tree.show(id, showsInput);
  tree.show('fit-desktop', isMine && !!stream?.resizable);
  tree.setPressed('fit-desktop', zoom.scale === 'remote');
  tree.show('actual-size', !!stream && !stream.curtain);
  tree.setPressed('actual-size', !zoom.isFitted);
}

export function render(tree: ShadowTree, state: State, zoom: Zoom): void {
  renderMessage(tree, state);
  renderBanner(tree, state);
  renderToolbar(tree, state, zoom);
}
