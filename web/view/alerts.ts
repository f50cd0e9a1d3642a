/**
 * Alerts someone whose tab is hidden to the agent's request: in the title, and by a notification.
 */
import type { ControlRequest } from '../porthole-view';
import type { ShadowTree } from './shadow-tree';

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

  constructor(tree: ShadowTree) {
    // A page in an iframe may not ask for permission to notify.
    tree.show('notify', permission() === 'default' && window.top === window);
    tree.onClick('notify', () => {
      void Notification.requestPermission().then((answer) =>
        tree.show('notify', answer === 'default'),
      );
    });
  }

  /**
   * Starts or stops alerting. `request` is the one that this person could answer, if there is one.
   */
  update(request?: ControlRequest): void {
    this.#request = request;
    if (request) document.addEventListener('visibilitychange', this.#onVisibility);
    else document.removeEventListener('visibilitychange', this.#onVisibility);

    const isAlerting = !!request && document.hidden;
    if (isAlerting || this.#hasMarkedTitle) {
      document.title =
        (isAlerting ? TITLE_MARK : '') + document.title.replace(TITLE_MARK.trim(), '').trim();
    }
    this.#hasMarkedTitle = isAlerting;
    if (!isAlerting) this.#notification?.close();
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
