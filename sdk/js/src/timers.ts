/** Timers and signals. */

/** A timer fires at once if it is set for longer than this. */
const MAX_TIMER_MS = 2 ** 31 - 1;

/** Calls `act` after that time, or never for 0. Gives a function that calls it off. */
export function after(ms: number, act: () => void): () => void {
  const timer = ms > 0 && ms <= MAX_TIMER_MS ? setTimeout(act, ms) : undefined;
  return () => clearTimeout(timer);
}

/** Aborts the controller when the signal aborts. Gives a function that parts the two. */
export function abortWith(controller: AbortController, signal?: AbortSignal): () => void {
  const abort = (): void => controller.abort(signal?.reason);
  if (signal?.aborted) abort();
  signal?.addEventListener('abort', abort);
  return () => signal?.removeEventListener('abort', abort);
}

/** Settles as the work does, or rejects as soon as the signal aborts. */
export function unlessAborted<Result>(
  work: Promise<Result>,
  signal?: AbortSignal,
): Promise<Result> {
  return new Promise((resolve, reject) => {
    const abort = (): void => reject(signal?.reason as Error);
    if (signal?.aborted) abort();
    signal?.addEventListener('abort', abort);
    void work.then(resolve, reject).finally(() => signal?.removeEventListener('abort', abort));
  });
}

export function pause(ms: number, signal?: AbortSignal): Promise<void> {
  let timer: number;
  const passing = new Promise<void>((resolve) => (timer = setTimeout(resolve, ms)));
  return unlessAborted(passing, signal).finally(() => clearTimeout(timer));
}
