/** Taking turns with a person. */
import { HumanInControl } from './errors.js';
import type { Turn } from './models.js';
import { POLL_S, type Transport } from './transport.js';

/** A poll waits for the next change, so one that just misses the hand-back lasts this long. */
const CONTROL_POLL_S = 2;

interface Request {
  id: string;
  state: Turn['state'] | 'pending' | 'active';
  cause: string;
}

export class Turns {
  constructor(
    private readonly transport: Transport,
    private readonly patienceS: number,
  ) {}

  async ask(
    reason: string,
    timeoutS?: number,
    isPrivate?: boolean,
    keepCurtain?: boolean,
  ): Promise<Turn> {
    let request = await this.transport.call<Request>('POST', '/control/requests', {
      reason,
      timeout_s: timeoutS,
      private: isPrivate,
      keep_curtain: keepCurtain,
    });
    while (request.state === 'pending' || request.state === 'active') {
      request = await this.transport.call('GET', `/control/requests/${request.id}`, {
        wait: POLL_S,
      });
    }
    return { state: request.state, cause: request.cause };
  }

  /** Waits out a private turn. What is then seen is fresh, so it needs no warning. */
  look<Result>(attempt: () => Promise<Result>, signal?: AbortSignal): Promise<Result> {
    return this.act(attempt, () => true, signal, true);
  }

  /** Waits out a turn, and then tries again only if `retries` says so. */
  async act<Result>(
    attempt: () => Promise<Result>,
    retries: (refusal: HumanInControl) => boolean,
    signal?: AbortSignal,
    onlyPrivate = false,
  ): Promise<Result> {
    for (;;) {
      try {
        return await attempt();
      } catch (error) {
        if (!(error instanceof HumanInControl)) throw error;
        const handedBack = await this.#awaitAgentsTurn(onlyPrivate, signal);
        if (handedBack && retries(error)) continue;
        const message = `a person ${handedBack ? 'took a turn' : 'is still driving'}, so the screen may have changed; look before going on`;
        throw Object.assign(new HumanInControl(message, error.code, error.status, error.details), {
          handedBack,
        });
      }
    }
  }

  async #awaitAgentsTurn(onlyPrivate: boolean, signal?: AbortSignal): Promise<boolean> {
    const deadline = performance.now() + 1000 * this.patienceS;
    for (let wait = 0; ;) {
      const control = await this.transport.call<{ holder: string; private: boolean }>(
        'GET',
        '/control',
        { wait },
        { signal },
      );
      if (control.holder === 'agent' || (onlyPrivate && !control.private)) return true;
      wait = Math.min((deadline - performance.now()) / 1000, CONTROL_POLL_S);
      if (wait <= 0) return false;
    }
  }
}
