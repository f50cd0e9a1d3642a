/** The sandbox's one stream, and its links. */
import { PortholeError } from './errors.js';
import type { Link, Role, StreamStatus, WindowId } from './models.js';
import type { Transport } from './transport.js';

export interface UrlOptions {
  authKey?: string;
  /** A real observer's link, whatever key is passed. */
  viewOnly?: boolean;
  resize?: 'scale' | 'off' | 'remote';
  /** Taken for E2B's sake. The page always connects by itself. */
  autoConnect?: boolean;
}

/** As in E2B, getUrl and getAuthKey do not wait: they answer from the last start, switch or status. */
export class Stream {
  #known?: StreamStatus;

  constructor(private readonly transport: Transport) {}

  /** Replaces a stream that the gateway began by itself, if nobody is watching it. */
  async start({
    windowId,
    requireAuth = true,
    viewOnly,
    port,
    vncPort,
  }: {
    windowId?: WindowId;
    requireAuth?: boolean;
    viewOnly?: boolean;
    /** E2B's ports only cause a warning, since the gateway's flags set them. */
    port?: number;
    vncPort?: number;
  } = {}): Promise<StreamStatus> {
    if (port || vncPort)
      console.warn('port and vncPort change nothing; use --listen and --vnc-listen');
    const fields = {
      window: windowId,
      require_auth: requireAuth,
      view_only: viewOnly,
      replace_unused: true,
    };
    return (this.#known = await this.transport.call<StreamStatus>('POST', '/stream', fields));
  }

  /** To that window, or to the desktop for null. Viewers stay connected. */
  async switch(windowId: WindowId | null): Promise<StreamStatus> {
    return (this.#known = await this.transport.call<StreamStatus>('PATCH', '/stream', {
      window: windowId,
    }));
  }

  async stop(): Promise<void> {
    await this.transport.call('DELETE', '/stream');
    this.#known = undefined;
  }

  async status(): Promise<StreamStatus> {
    return (this.#known = await this.transport.call<StreamStatus>('GET', '/stream'));
  }

  getAuthKey(): string {
    return this.#standingLink('control').key;
  }

  getUrl({ authKey, viewOnly = false, resize = 'scale' }: UrlOptions = {}): string {
    const url = new URL(this.#standingLink(viewOnly ? 'view' : 'control').url);
    if (authKey && !viewOnly) url.hash = `key=${encodeURIComponent(authKey)}`;
    if (resize !== 'scale') url.hash += `${url.hash && '&'}resize=${encodeURIComponent(resize)}`;
    return url.href;
  }

  #standingLink(role: Role): Link {
    if (!this.#known?.running) {
      throw new PortholeError(
        'no stream is known to be running; await stream.start(), or stream.status()',
        'no_stream',
      );
    }
    const link = this.#known.links[role];
    if (link) return link;
    throw role === 'view' && !this.#known.requireAuth
      ? new PortholeError(
          "without requireAuth anyone may control, so there is no observer's link",
          'auth_off',
        )
      : new PortholeError(
          `the standing ${role} link was revoked; use links.create()`,
          'link_not_found',
        );
  }
}

export class Links {
  constructor(private readonly transport: Transport) {}

  /**
   * With `files`, the person of a control link may move files while they drive. With the id of a
   * `recording`, a view link plays that recording and opens nothing else.
   */
  create(
    role: Role = 'view',
    {
      ttlS,
      label,
      singleUse,
      windowId,
      files,
      recording,
    }: {
      ttlS?: number;
      label?: string;
      singleUse?: boolean;
      windowId?: WindowId;
      files?: boolean;
      recording?: string;
    } = {},
  ): Promise<Link> {
    return this.transport.call('POST', '/links', {
      role,
      ttl_s: ttlS,
      label,
      single_use: singleUse,
      window: windowId,
      files: files || undefined,
      recording,
    });
  }

  /** Those that the gateway made. */
  async list(): Promise<Link[]> {
    const { links } = await this.transport.call<{ links: (Link & { signed: boolean })[] }>(
      'GET',
      '/links',
    );
    return links.filter(({ signed }) => !signed);
  }

  async revoke(linkId: string): Promise<void> {
    await this.transport.call('DELETE', `/links/${encodeURIComponent(linkId)}`);
  }
}
