/** What follows from the machine's state: what the view says, and what this person may do. */
import type { Control, ControlRequest } from '../porthole-view';
import type { StreamState } from './messages';
import { type Status, describeDriver, openStatus, whileInputWaits } from './status';
import type { State } from './types';

/** The gateway's latest word on the stream, or null while the view is not live. */
export function streamOf(state: State): StreamState | null {
  return state.phase === 'live' ? state.stream : null;
}

/** Who drives and what the agent asks for, or null while the view does not know. */
export function controlOf(state: State): Control | null {
  return streamOf(state)?.control ?? null;
}

export function statusOf(state: State): Status {
  const stream = streamOf(state);
  if (stream) return openStatus(stream, mayCarryOn(state));
  if (state.phase === 'idle') return state.idleStatus;
  return inputWaits(state) ? whileInputWaits(state.closedStatus) : state.closedStatus;
}

export function isDriving(state: State): boolean {
  return controlOf(state)?.driver === 'you';
}

/** Whether the link allows input, and neither its URL nor the element asks to only watch. */
export function canControl({ rights, link, settings }: State): boolean {
  return rights.mayControl && !link?.viewOnly && !settings.viewOnly;
}

/** Whether this person has a held turn, or had one when the connection was lost. */
export function holdsTurn(state: State): boolean {
  return state.lastTurn?.turn === 'held';
}

/** Whether input is kept until the connection is back, since a held turn outlasts its loss. */
export function inputWaits(state: State): boolean {
  return state.phase !== 'live' && holdsTurn(state) && !state.settings.viewOnly;
}

/** Whether this person's turn is in another page of their browser, and could be moved here. */
export function mayCarryOn(state: State): boolean {
  return !!state.stream?.own_turn && canControl(state);
}

/** Why this person cannot take the turn now, or undefined if they can. */
export function takeoverRefusal(state: State): string | undefined {
  const control = controlOf(state);
  if (!control) return `The view is not live: ${statusOf(state).message}`;
  if (!canControl(state)) return 'This view can only watch.';
  return control.driver === 'other' && control.turn === 'held'
    ? `${describeDriver(control)}.`
    : undefined;
}

/** Why this person's input cannot be sent now, or undefined if it can. */
export function inputRefusal(state: State): string | undefined {
  const control = controlOf(state);
  const refusal = takeoverRefusal(state);
  if (refusal || !control || isDriving(state)) return refusal;
  if (control.driver === 'other') return `${describeDriver(control)}.`;
  return state.settings.takeover === 'button' ? 'Take over first.' : undefined;
}

/** Whether the keyboard's field and buttons are shown. A driver keeps them through a reconnect. */
export function showsInputControls(state: State): boolean {
  return !inputRefusal(state) || (state.phase !== 'live' && !!state.lastTurn);
}

/** Whether this person could move files if they drove. */
export function allowsFiles(state: State): boolean {
  return !!state.filesToken && canControl(state);
}

/** Whether the gateway would take a call on files now. */
export function mayMoveFiles(state: State): boolean {
  return allowsFiles(state) && !!streamOf(state)?.may_move_files;
}

/** Why this person cannot choose files now, or undefined if they can. A held turn can while offline. */
export function filesRefusal(state: State): string | undefined {
  if (mayMoveFiles(state) || (allowsFiles(state) && inputWaits(state))) return undefined;
  if (streamOf(state) && !state.filesToken) return 'This link does not allow files.';
  return takeoverRefusal(state) ?? 'Take over first to move files.';
}

/** The agent's request, if it is pending and this person could answer it. */
export function requestToAnswer(state: State): ControlRequest | undefined {
  const request = controlOf(state)?.request;
  return canControl(state) && request?.state === 'pending' ? request : undefined;
}
