/** The body of a download. */
import { PortholeError, TimeoutError } from './errors.js';
import type { Exchange, Reader } from './exchange.js';

/** Reads a file's bytes, and throws unless all of them come. */
export function downloadReader(exchange: Exchange): Reader {
  const { headers, callersSignal } = exchange;
  const size = headers.has('Content-Encoding') ? 0 : Number(headers.get('Content-Length'));
  let received = 0;
  return async () => {
    let cause;
    try {
      const part = await exchange.read();
      received += part?.length ?? 0;
      if (part || received >= size) return part;
    } catch (error) {
      cause = error;
    }
    callersSignal?.throwIfAborted();
    if (exchange.hasTimedOut)
      throw new TimeoutError(`the download stalled after ${received} bytes`, 'request_timeout');
    const message = `the download was cut short after ${received} bytes, as happens when a person begins a private turn`;
    throw new PortholeError(message, 'cut_short', 0, {}, { cause });
  };
}

/** A stream that reads from the network only as fast as it is read itself. */
export function downloadStream(exchange: Exchange): ReadableStream<Uint8Array> {
  const read = downloadReader(exchange);
  return new ReadableStream<Uint8Array>({
    async pull(controller) {
      const part = await read();
      if (part) controller.enqueue(part);
      else controller.close();
    },
    cancel: () => exchange.close(),
  });
}
