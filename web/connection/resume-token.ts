/**
 * The resume token, which continues a turn and stands for a spent single-use key.
 *
 * It is in the tab's storage only while the view is away. A duplicated tab gets a copy of that
 * storage, and would otherwise take the connection from the tab that it came from.
 */
import type { Link } from '../state/types';
import { browserSecret } from './browser-secret';
import { inStorage } from './storage';

export class ResumeToken {
  #value: string | null = null;
  readonly #name: string;
  readonly #turnName: string;

  constructor(private readonly link: Link) {
    this.#name = `porthole ${link.base} ${link.key ?? ''}`;
    this.#turnName = `${this.#name} turn`;
  }

  /** The token, or the browser's secret until the gateway has given one. */
  get value(): string {
    return this.#value ?? browserSecret(this.link.base);
  }
  set value(token) {
    this.#value = token;
  }

  /** Whether the view that stored the token was holding a turn. */
  get wasSavedInTurn(): boolean {
    let isThere = false;
    inStorage('sessionStorage', (storage) => (isThere = !!storage.getItem(this.#turnName)));
    return isThere;
  }

  /** Takes the token out of the tab's storage. A token that is already in memory wins. */
  restore(): void {
    inStorage('sessionStorage', (storage) => {
      this.#value ??= storage.getItem(this.#name);
      storage.removeItem(this.#name);
      storage.removeItem(this.#turnName);
    });
  }

  /** Puts the token into the tab's storage, where a reload finds it. */
  save(isInTurn: boolean): void {
    inStorage('sessionStorage', (storage) => {
      if (this.#value) storage.setItem(this.#name, this.#value);
      storage.setItem(this.#turnName, isInTurn ? 'yes' : '');
    });
  }
}
