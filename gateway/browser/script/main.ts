// The script that runs in every document before the page's own, in a world that the page cannot reach.
// The gateway calls the functions of `porthole`.
import {
  arm,
  disarm,
  hasFrameAt,
  hasOption,
  isReadyForText,
  locate,
  placeOfFrame,
  placeOfWindow,
  stepsToOption,
  watchPointer,
} from './aim';
import { keepListening, listen, report } from './gateway';
import { nodes, read, ruleOutHosts, settle } from './read';
import { setPrivate, watchFields } from './secrets';
import { adoptClosedRoot, focusedElement, isFrame } from './tree';
import { withListener } from './walk';

/** Takes nodes that only the browser can find: closed shadow roots, and elements with listeners. */
function adopt(...found: unknown[]): void {
  for (const node of found) {
    if (node instanceof ShadowRoot) adoptClosedRoot(node);
    else if (node instanceof Element) withListener.add(node);
  }
}

/** Whether keys go to this document, or to a frame below it. */
function focus(): { place: 'here' | 'below' | 'elsewhere' } {
  const focused = focusedElement();
  // Of a frame in a closed shadow root, only the root's host shows, and that is without :focus.
  const isBelow =
    focused && (isFrame(focused) || (focused !== document.body && !focused.matches(':focus')));
  return { place: !document.hasFocus() ? 'elsewhere' : isBelow ? 'below' : 'here' };
}

if (!Object.hasOwn(globalThis, 'porthole')) {
  const porthole = {
    adopt,
    arm,
    disarm,
    document: () => document,
    focus,
    hasFrameAt,
    hasOption,
    isReadyForText,
    locate,
    nodes,
    placeOfFrame,
    placeOfWindow,
    read,
    ruleOutHosts,
    setPrivate,
    settle,
    stepsToOption,
  };
  Object.defineProperty(globalThis, 'porthole', { value: porthole });
  report({ type: 'origin', origin });
  watchFields();
  watchPointer();
  listen('focus', (event) => event.target === window && report({ type: 'focus' }));
  keepListening();
}
