// The keyboard's map, as any program in the sandbox can read it.

/** A line for each key that has keysyms, with the first two: the server fills in the others. */
export async function readKeymap(x) {
  return (await x.tool('xmodmap', '-pke')).match(/^keycode +\d+ = \S+( \S+)?/gm);
}
