/**
 * Streams an upload with node:http. Node's fetch cannot ask `Expect: 100-continue`, and reports a
 * refusal that comes during the body as a broken connection.
 */
import type { Exchange } from './exchange.js';
import { after, unlessAborted } from './timers.js';
import type { Upload } from './upload.js';

/** How long "100 Continue" is waited for, since some proxies never pass it on. */
const CONTINUE_MS = 2000;

/** In constants, so that a bundler for the browser does not look for them. */
const [HTTP, HTTPS] = ['node:http', 'node:https'];

declare function setImmediate(act: () => void): void;

interface NodeAnswer extends AsyncIterable<Uint8Array, undefined> {
  statusCode: number;
}

interface NodeRequest {
  on(event: 'response', listener: (answer: NodeAnswer) => void): void;
  on(event: 'continue' | 'error', listener: (error: Error) => void): void;
  write(part: Uint8Array, done: () => void): void;
  end(): void;
  destroy(): void;
}

interface NodeHttp {
  request: (url: string, options: object) => NodeRequest;
}

/** Resolves once the answer has begun, which may be before any of the body has been read. */
export async function streamUpload(
  exchange: Exchange,
  method: string,
  url: string,
  headers: Record<string, string>,
  upload: Upload,
): Promise<void> {
  const http = (await import(url.startsWith('https:') ? HTTPS : HTTP)) as NodeHttp;
  exchange.signal.throwIfAborted();
  const framing =
    upload.size === undefined
      ? { 'Transfer-Encoding': 'chunked' }
      : { 'Content-Length': upload.size };
  const request = http.request(url, {
    method,
    headers: { ...headers, ...framing, Expect: '100-continue' },
  });
  exchange.signal.addEventListener('abort', () => request.destroy());

  const answered = new AbortController();
  const answer = new Promise<NodeAnswer>((resolve, reject) => {
    request.on('response', resolve);
    request.on('error', reject);
  }).finally(() => answered.abort());
  const sending = sendBody(exchange, request, upload, answered.signal).then(
    () => exchange.timed(answer),
    (error: unknown) => (answered.signal.aborted ? answer : Promise.reject(error as Error)),
  );
  const begun = await unlessAborted(Promise.race([answer, sending]), exchange.signal);
  const parts = begun[Symbol.asyncIterator]();
  exchange.status = begun.statusCode;
  exchange.body = async () => (await parts.next()).value;
}

async function sendBody(
  exchange: Exchange,
  request: NodeRequest,
  upload: Upload,
  answered: AbortSignal,
): Promise<void> {
  let callOff = (): void => undefined;
  const agreement = new Promise<unknown>((resolve) => {
    request.on('continue', resolve);
    callOff = after(CONTINUE_MS, () => resolve(undefined));
  });
  await unlessAborted(agreement, answered).finally(callOff);
  for await (const part of upload.parts()) {
    answered.throwIfAborted();
    await exchange.timed(new Promise<void>((resolve) => request.write(part, resolve)));
    // A write that fails closes the socket, so a refusal has to be read before the next one.
    await new Promise<void>((resolve) => setImmediate(resolve));
  }
  request.end();
}
