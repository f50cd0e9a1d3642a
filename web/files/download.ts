/** Fetches one file from the sandbox, and has the browser save it. */
import { type Entry, type FileClient, type Watch, pathOf } from './client';
import { save } from './save';

export async function download(client: FileClient, entry: Entry, watch: Watch): Promise<Entry> {
  const content = await client.read(pathOf(entry), watch);
  watch.signal.throwIfAborted();
  save(entry.name, content);
  return entry;
}
