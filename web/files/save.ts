/** Has the browser save a file. */

/** A browser that asks before it saves reads the URL only after the answer. */
const URL_LIFE_MS = 60_000;

export function save(name: string, content: BlobPart): void {
  // The URL has the page's origin. With this type no browser renders it, whatever a proxy has said.
  const url = URL.createObjectURL(new Blob([content], { type: 'application/octet-stream' }));
  Object.assign(document.createElement('a'), { href: url, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(url), URL_LIFE_MS);
}
