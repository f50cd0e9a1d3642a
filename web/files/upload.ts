/** Sends one file into the sandbox, and never replaces another. */
import { type Entry, type FileClient, FileError, type Watch, codeOf } from './client';
import { numberedName, pathIn } from './names';

/** Numbers the file's name until it is free in the folder, and resolves with the new entry. */
export async function upload(
  client: FileClient,
  folder: string,
  file: File,
  watch: Watch,
): Promise<Entry> {
  // A browser reports a file that it cannot read as a failure of the network, so this looks first.
  await file
    .slice(0, 1)
    .arrayBuffer()
    .catch(() => Promise.reject(new FileError('unreadable')));
  for (let number = 0; ; number++) {
    const path = pathIn(folder, numberedName(file.name, number));
    // A browser sends the whole body before it reads a refusal, so asking first saves that.
    if (await client.exists(path, watch.signal)) continue;
    try {
      return await client.create(path, file, watch);
    } catch (error) {
      if (codeOf(error) !== 'file_exists') throw error;
    }
  }
}
