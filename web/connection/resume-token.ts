/**
 * The resume token, which continues a turn and stands for a spent single-use key.
 *
 * It is in the tab's storage only while the view is away. A duplicated tab gets a copy of that
 * storage, and would otherwise take the connection from the tab that it came from.
 */
import type { Link } from '../state/types';

export class ResumeToken {
  value: string | null = null;
  readonly #name: string;

  constructor(link: Link) {
    this.#name = `porthole ${link.base} ${link.key ?? ''}`;
  }

  /** Takes the token out of the tab's storage. A token that is already in memory wins. */
  restore(): void {
    inStorage((storage) => {
      this.value ??= storage.getItem(this.#name);
      storage.removeItem(this.#name);
    });
  }

  /** Puts the token into the tab's storage, where a reload finds it. */
  save(): void {
    inStorage((storage) => {
      if (this.value) storage.setItem(this.#name, this.value);
    });
  }
}

function inStorage(use: (storage: Storage) => void): void {
  try {
    use(sessionStorage);
  } catch {
    // A framed page may be denied storage. Then the token lasts until a reload.
  }
}
