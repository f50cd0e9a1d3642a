/** Puts files into a ZIP archive, uncompressed. The archive refers to their Blobs, and copies none. */

export interface ZipFile {
  /** In ASCII. */
  name: string;
  content: Blob;
  /** From `crc32`. */
  crc: number;
}

/** Without the format's 64-bit extension, sizes and offsets must stay below 4 GiB. */
export const LARGEST_ZIP_BYTES = 2 ** 32 - 2 ** 20;

const CRC_TABLE = Int32Array.from({ length: 256 }, (_, value) => {
  for (let bit = 0; bit < 8; bit++) value = (value >>> 1) ^ (value & 1 ? 0xedb88320 : 0);
  return value;
});

/** Continues the checksum `crc`, which is 0 at the start of a file. */
export function crc32(bytes: Uint8Array, crc = 0): number {
  crc = ~crc;
  for (let i = 0; i < bytes.length; i++)
    crc = (crc >>> 8) ^ (CRC_TABLE[(crc ^ (bytes[i] ?? 0)) & 0xff] ?? 0);
  return ~crc >>> 0;
}

const u16 = (value: number): number[] => [value & 0xff, (value >>> 8) & 0xff];
const u32 = (value: number): number[] => [...u16(value), ...u16(value >>> 16)];

function dosTime(date: Date): number[] {
  const time = (date.getHours() << 11) | (date.getMinutes() << 5) | (date.getSeconds() >> 1);
  const day = ((date.getFullYear() - 1980) << 9) | ((date.getMonth() + 1) << 5) | date.getDate();
  return [...u16(time), ...u16(day)];
}

export function zip(files: readonly ZipFile[], date: Date): Blob {
  const [version, none] = [u16(10), u16(0)];
  const parts: BlobPart[] = [];
  const directory: number[] = [];
  let offset = 0;
  for (const { name, content, crc } of files) {
    const nameBytes = [...new TextEncoder().encode(name)];
    const sizes = [u32(content.size), u32(content.size), u16(nameBytes.length), none];
    // The two zeros mean no flags and no compression.
    const fields = [version, none, none, dosTime(date), u32(crc), ...sizes].flat();
    const header = new Uint8Array([u32(0x04034b50), fields, nameBytes].flat());
    // The zeros are the comment's length, the disk, and both kinds of attributes.
    const place = [none, none, none, u32(0), u32(offset)].flat();
    directory.push(...[u32(0x02014b50), version, fields, place, nameBytes].flat());
    parts.push(header, content);
    offset += header.length + content.size;
  }
  const count = u16(files.length);
  const end = [u32(0x06054b50), none, none, count, count, u32(directory.length), u32(offset), none];
  return new Blob([...parts, new Uint8Array([...directory, ...end.flat()])]);
}
