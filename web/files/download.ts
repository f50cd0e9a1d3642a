/** Fetches one file from the sandbox, and has the browser save it. */
import { type Entry, type FileClient, type Watch, pathOf } from './client';

/** A browser that asks before it saves reads the URL only after the answer. */
const URL_LIFE_MS = 60_000;

export async function download(client: FileClient, entry: Entry, watch: Watch): Promise<Entry> {
  const content = await client.read(pathOf(entry), watch);
  watch.signal.throwIfAborted();
  // The URL has the page's origin. With this type no browser renders it, whatever a proxy has said.
  const url = URL.createObjectURL(new Blob([content], { type: 'application/octet-stream' }));
  Object.assign(document.createElement('a'), { href: url, download: entry.name }).click();
  setTimeout(() => URL.revokeObjectURL(url), URL_LIFE_MS);
  return entry;
}
