/** Uses one of the browser's stores, unless the page is denied it, as a framed one may be. */
export function inStorage(
  kind: 'localStorage' | 'sessionStorage',
  use: (storage: Storage) => void,
): void {
  try {
    use(window[kind]);
  } catch {
    // What would have been stored then lasts until a reload.
  }
}
