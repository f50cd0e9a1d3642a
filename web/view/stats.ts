/** The text of the stats overlay: frame rate, bandwidth and round trip. */
import type { Counters } from '../state/messages';

function describeRate(bytesPerSecond: number): string {
  const kilobits = (8 * bytesPerSecond) / 1000;
  return kilobits < 1000
    ? `${kilobits.toFixed(0)} kbit/s`
    : `${(kilobits / 1000).toFixed(1)} Mbit/s`;
}

export class Stats {
  #last = { frames: 0, at: 0 };

  describe({ frames, bytes_per_s }: Counters, roundTripMs: number): string {
    const at = performance.now();
    const rate = (1000 * Math.max(frames - this.#last.frames, 0)) / (at - this.#last.at);
    this.#last = { frames, at };
    return `${rate.toFixed(0)} fps · ${describeRate(bytes_per_s)} · ${roundTripMs.toFixed(0)} ms`;
  }
}
