/** Brings the banner, the message and the toolbar into line with the facts. Users' text stays text. */
import type { Scale } from '../porthole-view';
import type { StreamState } from '../state/messages';
import { type Status, describeDriver } from '../state/status';
import type { ShadowTree } from './shadow-tree';

export interface Facts {
  status: Status;
  stream?: StreamState;
  canControl: boolean;
  mayTakeOver: boolean;
  maySendInput: boolean;
  scale: Scale;
  isFitted: boolean;
  showsStats: boolean;
}

function renderMessage(tree: ShadowTree, { status, stream, showsStats }: Facts): void {
  const isLive = status.state === 'live';
  tree.get('frame').dataset.state = status.state;
  tree.write('headline', isLive ? '' : status.message);
  tree.write('detail', status.detail);
  tree.show('retry', status.state === 'ended');
  tree.show('stats', showsStats && !!stream);
}

function renderBanner(tree: ShadowTree, { stream, canControl }: Facts): void {
  const request = stream?.control?.request;
  const isPending = request?.state === 'pending';
  const isMine = stream?.control?.driver === 'you';
  const heading = isPending
    ? canControl
      ? 'The agent needs you'
      : 'The agent is waiting for a person'
    : isMine
      ? 'Press Done when you have finished'
      : 'The agent asked for help';
  tree.show('banner', !!request);
  tree.write('heading', request ? heading : '');
  tree.write('reason', request?.reason ?? '');
  tree.show('accept', canControl && isPending);
  tree.show('done', isMine);
  tree.show('decline', canControl && (isPending || isMine));
}

function renderToolbar(tree: ShadowTree, facts: Facts): void {
  const { stream, canControl, maySendInput } = facts;
  const control = stream?.control;
  const isMine = control?.driver === 'you';
  const frame = tree.get('frame');
  frame.dataset.driver = control?.driver ?? '';
  frame.classList.toggle('can-control', canControl && !!control);
  frame.classList.toggle('takes-input', maySendInput);
  tree.write('driver', control ? describeDriver(control) : 'Not live');
  tree.write('title', stream?.title ?? '');
  tree.write('viewer-count', String(stream?.viewers ?? 0));
  tree.show('viewers', !!stream);
  tree.show('role', !!stream && !canControl);

  tree.show('take-over', facts.mayTakeOver && !isMine && !control?.request);
  tree.show('hand-back', isMine && !control.request);
  tree.show('private', isMine);
  tree.setPressed('private', isMine && control.private);
  for (const id of ['field', 'open-keys', 'open-fill']) tree.show(id, maySendInput);
  tree.show('fit-desktop', isMine && !!stream?.resizable);
  tree.setPressed('fit-desktop', facts.scale === 'remote');
  tree.show('actual-size', !!stream && !stream.curtain);
  tree.setPressed('actual-size', !facts.isFitted);
}

export function render(tree: ShadowTree, facts: Facts): void {
  renderMessage(tree, facts);
  renderBanner(tree, facts);
  renderToolbar(tree, facts);
}
