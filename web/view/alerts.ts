/** Calls for someone whose tab is in the background: in its title, and by a notification. */
import type { ControlRequest } from '../porthole-view';
import type { Parts } from './shadow-tree';

const HEADING = 'The agent needs you';
const TITLE_MARK = `● ${HEADING} · `;

const permission = (): NotificationPermission =>
  'Notification' in window ? Notification.permission : 'denied';

export class Alerts {
  #request?: ControlRequest;
  #hasMarkedTitle = false;
  #notification?: Notification;
  #notifiedId?: string;
  readonly #onVisibility = (): void => this.update(this.#request);

  constructor(parts: Parts) {
    // A frame may not ask.
    parts.show('notify', permission() === 'default' && window.top === window);
    parts.onClick('notify', () => {
      void Notification.requestPermission().then((answer) =>
        parts.show('notify', answer === 'default'),
      );
    });
  }

  /** With the request that waits for this person, if one does. */
  update(request?: ControlRequest): void {
    this.#request = request;
    if (request) document.addEventListener('visibilitychange', this.#onVisibility);
    else document.removeEventListener('visibilitychange', this.#onVisibility);

    const isCalling = !!request && document.hidden;
    if (isCalling || this.#hasMarkedTitle) {
      document.title =
        (isCalling ? TITLE_MARK : '') + document.title.replace(TITLE_MARK.trim(), '').trim();
    }
    this.#hasMarkedTitle = isCalling;
    if (!isCalling) this.#notification?.close();
    else if (request.id !== this.#notifiedId && permission() === 'granted') this.#notify(request);
  }

  #notify({ id, reason }: ControlRequest): void {
    this.#notifiedId = id;
    try {
      this.#notification = new Notification(HEADING, { body: reason, tag: `porthole-${id}` });
      this.#notification.addEventListener('click', () => window.focus());
    } catch {
      // Chrome on Android notifies only through a service worker.
    }
  }
}
