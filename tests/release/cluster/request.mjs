import { request as plainRequest } from 'node:http';
import { request as secureRequest } from 'node:https';

/** Gives `{ status, headers, bytes, text }`. Unlike fetch, it sends `path` exactly as it is written. */
export function request(origin, path, { timeoutMs = 20_000, ...options } = {}) {
  const send = origin.startsWith('https') ? secureRequest : plainRequest;
  const signal = AbortSignal.timeout(timeoutMs);
  return new Promise((resolve, reject) => {
    send(origin, { path, agent: false, signal, ...options }, resolve)
      .on('error', reject)
      .end();
  }).then(async (response) => {
    const bytes = Buffer.concat(await response.toArray());
    return { status: response.statusCode, headers: response.headers, bytes, text: String(bytes) };
  });
}
