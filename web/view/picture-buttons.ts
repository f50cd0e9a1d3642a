/** What the buttons for the scale and another try do. render.ts decides when they show. */
import type { Viewport } from '../picture/viewport';
import type { PortholeView, Scale } from '../porthole-view';
import type { ShadowTree } from './shadow-tree';

/** Makes the buttons for the picture set the element's `scale`, or open its link again. */
export function wirePictureButtons(
  tree: ShadowTree,
  host: PortholeView,
  viewport: Viewport,
  view: { applySettings(): void; open(src: string): void },
): void {
  const setScale = (scale: Scale): void => {
    host.scale = scale;
    view.applySettings(); // undoes a pinch, even if the attribute already had this value
  };
  tree.onClick('actual-size', () => setScale(viewport.isFitted ? 'actual' : 'fit'));
  tree.onClick('fit-desktop', () => setScale(host.scale === 'remote' ? 'fit' : 'remote'));
  tree.onClick('retry', () => view.open(host.src));
  // A click on one of these buttons leaves the focus in the keyboard's field.
  for (const id of ['actual-size', 'fit-desktop', 'full-screen', 'copy'])
    tree.get(id).addEventListener('mousedown', (event) => event.preventDefault());
}
