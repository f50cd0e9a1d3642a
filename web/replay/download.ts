/** Fetches a recording for saving: one of its files, or an archive of both with the player. */
import { ReplayError } from './errors';
import type { FileName, Source } from './source';
import page from './standalone.html';
import { LARGEST_ZIP_BYTES, type ZipFile, crc32, zip } from './zip';

/** The browser may keep a Blob on disk, so bytes move into one whenever this many have come. */
const BLOB_STEP_BYTES = 8 << 20;

export interface Watch {
  signal: AbortSignal;
  /** From 0 to 1. */
  onProgress(share: number): void;
}

async function collect(name: string, response: Response, watch?: Watch): Promise<ZipFile> {
  if (!response.ok) throw new ReplayError(`The server refused to send ${name}.`);
  const total = Number(response.headers.get('Content-Length'));
  const reader = response.body?.getReader();
  const recent: BlobPart[] = [];
  let [stored, size, crc] = [new Blob(), 0, 0];
  for (let part; (part = (await reader?.read())?.value);) {
    recent.push(part);
    size += part.length;
    crc = crc32(part, crc);
    if (size - stored.size >= BLOB_STEP_BYTES) stored = new Blob([stored, ...recent.splice(0)]);
    if (total) watch?.onProgress(Math.min(size / total, 1));
  }
  const content = new Blob([stored, ...recent]);
  // A Blob for which the browser had no room fails only when it is read.
  await content.slice(-1).arrayBuffer();
  return { name, content, crc };
}

export async function fetchFile(source: Source, name: FileName, watch: Watch): Promise<Blob> {
  return (await collect(name, await source.open(name, watch.signal), watch)).content;
}

export async function fetchArchive(source: Source, watch: Watch): Promise<Blob> {
  const { signal } = watch;
  // The timeline comes before the video, so that it names no frame that a growing video lacks.
  const files = [
    await collect('index.html', new Response(page)),
    await collect('porthole-replay.js', await fetch(source.place.player, { signal })),
    await collect('timeline.jsonl', await source.open('timeline.jsonl', signal)),
    await collect('video.mp4', await source.open('video.mp4', signal), watch),
  ];
  if (files.reduce((sum, { content }) => sum + content.size, 0) > LARGEST_ZIP_BYTES)
    throw new ReplayError('This recording is too large for one archive. Download each file.');
  return zip(files, new Date());
}
