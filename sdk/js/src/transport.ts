/** One request a call. No redirect ever sees the token. */
import { PortholeError, TimeoutError, errorClass, hasE2bErrors } from './errors.js';
import { Exchange, readAll } from './exchange.js';
import { streamUpload } from './node-upload.js';
import type { RequestOptions } from './options.js';
import type { Upload } from './upload.js';

/** Of one long poll: under a proxy's usual patience. */
export const POLL_S = 20;
const DEFAULT_URL = 'http://127.0.0.1:6080';
/** Beyond any time that the request itself allows. */
export const PATIENCE_S = 30;

export type Fields = Record<string, string | number | boolean | object | null | undefined>;

interface Extras extends RequestOptions {
  upload?: Upload;
  takesS?: number;
  headers?: Record<string, string>;
}

interface Answer {
  status: number;
  headers: Headers;
  body: Uint8Array;
}

function environment(name: string): string | undefined {
  const { process } = globalThis as { process?: { env: Record<string, string | undefined> } };
  return process?.env[name] || undefined;
}

function withCamelNames(_: string, value: unknown): unknown {
  if (value === null || typeof value !== 'object' || Array.isArray(value)) return value;
  const camel = (name: string): string =>
    name.replace(/_(.)/g, (_, letter: string) => letter.toUpperCase());
  return Object.fromEntries(Object.entries(value).map(([name, field]) => [camel(name), field]));
}

function notAGateway({ status, body }: Answer): PortholeError {
  const wantsTls = status === 400 && /https/i.test(new TextDecoder().decode(body));
  return new PortholeError(
    wantsTls
      ? 'that port speaks TLS; use https://'
      : `the answer (HTTP ${status}) is not a gateway's; is the URL right?`,
    'bad_answer',
    status,
  );
}

function parse(answer: Answer): unknown {
  try {
    return JSON.parse(new TextDecoder().decode(answer.body), withCamelNames);
  } catch {
    throw notAGateway(answer);
  }
}

function readError(answer: Answer, path: string): PortholeError {
  const error = (
    parse(answer) as { error?: { code?: string; message: string; completed?: number } } | null
  )?.error;
  if (!error?.code) return notAGateway(answer);
  return new (errorClass(path, answer.status, error.code))(
    error.message,
    error.code,
    answer.status,
    error,
  );
}

export class Transport {
  readonly #base: string;
  readonly #token: string;

  constructor(
    url = environment('PORTHOLE_URL') ?? DEFAULT_URL,
    token = environment('PORTHOLE_TOKEN') ?? '',
  ) {
    if (!/^https?:\/\/[^/]/.test(url))
      throw new TypeError(`the gateway's URL must look like ${DEFAULT_URL}`);
    const { origin, pathname } = new URL(url);
    this.#base = origin + pathname.replace(/\/$/, '');
    this.#token = token.trim();
    if (!/^[!-~]+$/.test(this.#token))
      throw new TypeError("the gateway's token is needed: pass token, or set PORTHOLE_TOKEN");
  }

  /**
   * Makes a request, and throws if it is refused. The caller reads the body to its end, or closes.
   * The fields go in the query of a GET, a DELETE or an upload, without those that are undefined.
   */
  async open(
    method: string,
    path: string,
    fields?: Fields,
    extras: Extras = {},
  ): Promise<Exchange> {
    const { takesS = POLL_S, requestTimeoutMs = 1000 * (takesS + PATIENCE_S), upload } = extras;
    const hasQuery = upload !== undefined || method === 'GET' || method === 'DELETE';
    const query = Object.entries(hasQuery ? { ...fields } : {})
      .filter(([, value]) => value != null)
      .map(([name, value]) => `${name}=${encodeURIComponent(value as string)}`)
      .join('&');
    const url = `${this.#base}/api/v1${path}${query && '?'}${query}`;
    const headers = {
      Authorization: `Bearer ${this.#token}`,
      'Content-Type': upload ? 'application/octet-stream' : 'application/json',
      ...extras.headers,
    };
    const exchange = new Exchange(requestTimeoutMs, extras.signal);
    try {
      if (upload?.needsStreaming) await streamUpload(exchange, method, url, headers, upload);
      else {
        const body = upload ? await upload.whole() : hasQuery ? undefined : JSON.stringify(fields);
        await exchange.fetch(url, { method, headers, body: body as BodyInit | undefined });
      }
    } catch (cause) {
      exchange.close();
      throw upload?.hasFailed ? cause : this.#explain(cause, exchange, path);
    }
    if (exchange.status >= 300 && exchange.status !== 304)
      throw readError(await this.#readAnswer(exchange, path), path);
    return exchange;
  }

  /** As `open`, and reads the whole answer. */
  async send(method: string, path: string, fields?: Fields, extras?: Extras): Promise<Answer> {
    return this.#readAnswer(await this.open(method, path, fields, extras), path);
  }

  /** As `open`, and gives the answer's JSON, or undefined if it has no body. */
  async call<Result>(
    method: string,
    path: string,
    fields?: Fields,
    extras?: Extras,
  ): Promise<Result> {
    const answer = await this.send(method, path, fields, extras);
    return (answer.status === 204 ? undefined : parse(answer)) as Result;
  }

  async #readAnswer(exchange: Exchange, path: string): Promise<Answer> {
    try {
      const body = await readAll(() => exchange.read());
      return { status: exchange.status, headers: exchange.headers, body };
    } catch (cause) {
      throw this.#explain(cause, exchange, path);
    }
  }

  /** The error for a connection that failed, or the reason for which the caller aborted it. */
  #explain(cause: unknown, exchange: Exchange, path: string): unknown {
    if (exchange.callersSignal?.aborted) return exchange.callersSignal.reason;
    const { message } = ((cause as Error).cause ?? cause) as Error;
    const text = `no answer from a gateway at ${this.#base}: ${message}`;
    return exchange.hasTimedOut && hasE2bErrors(path)
      ? new TimeoutError(text, 'request_timeout', 0, {}, { cause })
      : new PortholeError(text, 'unreachable', 0, {}, { cause });
  }
}
