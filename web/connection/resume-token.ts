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

  restore(): void {
    inStorage((storage) => {
      this.value ??= storage.getItem(this.#name);
      storage.removeItem(this.#name);
    });
  }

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
    // A framed page may be denied it. Then the token lasts until a reload.
  }
}
