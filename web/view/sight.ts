/** Tells whether an element is out of sight within its page, or within the pages around that. */

/** A view that is this near gets its picture before it is scrolled to. */
const MARGIN = '200px';

export function watchSight(element: Element, onChange: (isOffScreen: boolean) => void): void {
  const observer = new IntersectionObserver(
    (entries) => onChange(!entries.at(-1)?.isIntersecting),
    { rootMargin: MARGIN },
  );
  observer.observe(element);
}
