/** Hands out a range of places in turn, so that the oldest make way. */
export class Ring {
  #next = 0;

  constructor(
    private readonly first: number,
    private readonly size: number,
  ) {}

  take(count: number): number {
    const start = this.#next + count > this.size ? 0 : this.#next;
    this.#next = start + count;
    return this.first + start;
  }

  /** Takes one place. It passes over those that are spared, which uses that up. */
  takeUnspared(isSpared: Uint8Array): number {
    let place;
    while (isSpared[(place = this.take(1))]) isSpared[place] = 0;
    return place;
  }

  /** How many places have been handed out since this one. */
  ageOf(place: number): number {
    return (this.first + this.#next + this.size - place - 1) % this.size;
  }
}
