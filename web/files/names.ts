/** Names and paths of files. A path is its bytes in hexadecimal, which can spell any name. */

/** The most that Linux allows in one name. */
const MAX_NAME_BYTES = 255;
/** What a numbered name keeps at its end. A leading dot does not begin an extension. */
const EXTENSION = /(?!^)(\.tar)?\.[^.\s]{1,16}$/;
/** Control characters, and the marks that reverse text, with which a name could pass for another. */
const UNPRINTABLE = /[\p{Cc}\u202a-\u202e\u2066-\u2069]/gu;
/** The names that Chromium, Firefox and the gateway give a file while they write it. */
const UNFINISHED = /\.(crdownload|part)$|^\.(org\.chromium\.|com\.google\.Chrome|porthole-upload-)/;

const bytesOf = (text: string): Uint8Array => new TextEncoder().encode(text);

export function hexOf(text: string): string {
  return Array.from(bytesOf(text), (byte) => byte.toString(16).padStart(2, '0')).join('');
}

/** The path of a name in a folder. The root's path is empty. */
export function pathIn(folder: string, name: string): string {
  return folder + hexOf(folder ? `/${name}` : name);
}

/** Gives "name (1).ext" for 1, and the name itself for 0. Either is shortened if Linux needs that. */
export function numberedName(name: string, number: number): string {
  const extension = EXTENSION.exec(name)?.[0] ?? '';
  const stem = Array.from(name.slice(0, name.length - extension.length));
  const end = (number ? ` (${number})` : '') + extension;
  while (bytesOf(stem.join('') + end).length > MAX_NAME_BYTES) stem.pop();
  return stem.join('') + end;
}

export function printable(name: string): string {
  return name.replace(UNPRINTABLE, '\ufffd');
}

export function isUnfinished(name: string): boolean {
  return UNFINISHED.test(name);
}
