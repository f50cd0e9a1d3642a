/** One fetch a call. No redirect ever sees the token. */
import { HumanInControl, PortholeError } from './errors.js';

/** Of one long poll: under a proxy's usual patience. */
export const POLL_S = 20;
const DEFAULT_URL = 'http://127.0.0.1:6080';
/** Beyond any time that the request itself allows. */
const PATIENCE_S = 30;

type Fields = Record<string, string | number | boolean | object | null | undefined>;

interface Extras {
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

function readError(answer: Answer): PortholeError {
  const error = (
    parse(answer) as { error?: { code?: string; message: string; completed?: number } } | null
  )?.error;
  if (!error?.code) return notAGateway(answer);
  return new (answer.status === 423 ? HumanInControl : PortholeError)(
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

  /** The fields go in the query of a GET, without those that are undefined. */
  async send(
    method: string,
    path: string,
    fields?: Fields,
    { takesS = POLL_S, headers }: Extras = {},
  ): Promise<Answer> {
    const inQuery = Object.entries(method === 'GET' ? { ...fields } : {}).filter(
      ([, value]) => value != null,
    );
    const query = inQuery
      .map(([name, value]) => `${name}=${encodeURIComponent(value as string)}`)
      .join('&');
    let answer: Answer;
    try {
      const response = await fetch(`${this.#base}/api/v1${path}${query && '?'}${query}`, {
        method,
        headers: {
          Authorization: `Bearer ${this.#token}`,
          'Content-Type': 'application/json',
          ...headers,
        },
        body: method === 'GET' ? undefined : JSON.stringify(fields),
        redirect: 'manual',
        signal: AbortSignal.timeout(Math.ceil(1000 * (takesS + PATIENCE_S))),
      });
      answer = {
        status: response.status,
        headers: response.headers,
        body: new Uint8Array(await response.arrayBuffer()),
      };
    } catch (cause) {
      const { message } = ((cause as Error).cause ?? cause) as Error;
      throw new PortholeError(
        `no answer from a gateway at ${this.#base}: ${message}`,
        'unreachable',
        0,
        {},
        { cause },
      );
    }
    if (answer.status >= 300 && answer.status !== 304) throw readError(answer);
    return answer;
  }

  async call<Result>(
    method: string,
    path: string,
    fields?: Fields,
    extras?: Extras,
  ): Promise<Result> {
    const answer = await this.send(method, path, fields, extras);
    return (answer.status === 204 ? undefined : parse(answer)) as Result;
  }
}
