/** What ends a replay. The message is shown to the person who watches. */
export class ReplayError extends Error {
  constructor(
    message: string,
    readonly state: 'expired' | 'failed' = 'failed',
  ) {
    super(message);
  }
}

export const damagedVideo = (): ReplayError =>
  new ReplayError('The video is damaged, or is not from a Porthole recording.');
