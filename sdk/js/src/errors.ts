/** `code` is the API's, or the client's own with a `status` of 0. */
export class PortholeError extends Error {
  override name = 'PortholeError';

  constructor(
    message: string,
    readonly code: string,
    readonly status = 0,
    readonly details: { completed?: number; typed?: number; pid?: number } = {},
    options?: ErrorOptions,
  ) {
    super(message, options);
  }
}

/** A person took a turn, so the screen may have changed. */
export class HumanInControl extends PortholeError {
  override name = 'HumanInControl';
  /** False if they were still driving when the wait ran out. */
  handedBack = false;
  /** How many actions of the batch had run, and how many characters of the next. */
  readonly completed = this.details.completed ?? 0;
  readonly typed = this.details.typed ?? 0;
}
