/** Reads a paste from the person's own clipboard, and writes to that clipboard. */

/** Text, or an image. */
export type Clip = string | Blob;

/**
 * What a paste holds: its text, else its first image, else null if it holds something else. Text
 * comes first because office programs add a picture of whatever text is copied in them.
 */
export function readPaste(data: DataTransfer | null): Clip | null {
  const text = data?.getData('text/plain') ?? '';
  if (text || !data?.types.some((type) => type !== 'text/plain')) return text;
  return Array.from(data.files).find(({ type }) => type.startsWith('image/')) ?? null;
}

/** Returns whether the browser allowed it. An image must be a PNG file. */
export async function write(clip: Clip): Promise<boolean> {
  try {
    if (typeof clip === 'string') await navigator.clipboard.writeText(clip);
    else await navigator.clipboard.write([new ClipboardItem({ 'image/png': clip })]);
    return true;
  } catch {
    return false;
  }
}

/** Copies with execCommand, which also works without https and in a frame with no permissions. */
export function writeByCommand(text: string): boolean {
  const fill = (event: ClipboardEvent): void => {
    event.clipboardData?.setData('text/plain', text);
    event.preventDefault();
  };
  document.addEventListener('copy', fill, true);
  // eslint-disable-next-line @typescript-eslint/no-deprecated -- nothing else works without https
  const isWritten = document.execCommand('copy');
  document.removeEventListener('copy', fill, true);
  return isWritten;
}
