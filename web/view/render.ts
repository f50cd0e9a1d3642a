/** Brings the banner, the message and the toolbar into line with the facts. Users' text stays text. */
import type { StreamState } from '../connection/session';
import type { Scale } from '../porthole-view';
import { type Status, describeDriver } from '../state/status';
import type { Parts } from './shadow-tree';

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

function renderMessage(parts: Parts, { status, stream, showsStats }: Facts): void {
  const isLive = status.state === 'live';
  parts.get('frame').dataset.state = status.state;
  parts.write('headline', isLive ? '' : status.message);
  parts.write('detail', status.detail);
  parts.show('retry', status.state === 'ended');
  parts.show('stats', showsStats && !!stream);
}

function renderBanner(parts: Parts, { stream, canControl }: Facts): void {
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
  parts.show('banner', !!request);
  parts.write('heading', request ? heading : '');
  parts.write('reason', request?.reason ?? '');
  parts.show('accept', canControl && isPending);
  parts.show('done', isMine);
  parts.show('decline', canControl && (isPending || isMine));
}

function renderToolbar(parts: Parts, facts: Facts): void {
  const { stream, canControl, maySendInput } = facts;
  const control = stream?.control;
  const isMine = control?.driver === 'you';
  const frame = parts.get('frame');
  frame.dataset.driver = control?.driver ?? '';
  frame.classList.toggle('can-control', canControl && !!control);
  frame.classList.toggle('takes-input', maySendInput);
  parts.write('driver', control ? describeDriver(control) : 'Not live');
  parts.write('title', stream?.title ?? '');
  parts.write('viewer-count', String(stream?.viewers ?? 0));
  parts.show('viewers', !!stream);
  parts.show('role', !!stream && !canControl);

  parts.show('take-over', facts.mayTakeOver && !isMine && !control?.request);
  parts.show('hand-back', isMine && !control.request);
  parts.show('private', isMine);
  parts.setPressed('private', isMine && control.private);
  for (const id of ['field', 'open-keys', 'open-fill']) parts.show(id, maySendInput);
  parts.show('fit-desktop', isMine && !!stream?.resizable);
  parts.setPressed('fit-desktop', facts.scale === 'remote');
  parts.show('actual-size', !!stream && !stream.curtain);
  parts.setPressed('actual-size', !facts.isFitted);
}

export function render(parts: Parts, facts: Facts): void {
  renderMessage(parts, facts);
  renderBanner(parts, facts);
  renderToolbar(parts, facts);
}
