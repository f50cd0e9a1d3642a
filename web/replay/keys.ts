/** The keys that work wherever in the player the focus is. */

export interface Commands {
  toggle(): void;
  /** By that many seconds, which may be infinite. */
  jump(seconds: number): void;
  /** By that many rows of the list. */
  step(rows: number): void;
  /** By that many places in the list of speeds. */
  changeSpeed(steps: number): void;
  /** Presses the button with that id. */
  press(id: string): void;
}

function commandFor(
  key: string,
  commands: Commands,
  isOnSlider: boolean,
): (() => void) | undefined {
  const jump = (seconds: number) => () => commands.jump(seconds);
  const slider = { ArrowDown: jump(-5), ArrowUp: jump(5), PageDown: jump(-60), PageUp: jump(60) };
  const table: Record<string, (() => void) | undefined> = {
    ' ': () => commands.toggle(),
    k: () => commands.toggle(),
    ArrowLeft: jump(-5),
    ArrowRight: jump(5),
    Home: jump(-Infinity),
    End: jump(Infinity),
    p: () => commands.step(-1),
    n: () => commands.step(1),
    '<': () => commands.changeSpeed(-1),
    '>': () => commands.changeSpeed(1),
    i: () => commands.press('skip-idle'),
    f: () => commands.press('full-screen'),
    ...(isOnSlider && slider),
  };
  return table[key.length === 1 ? key.toLowerCase() : key];
}

export function listenForKeys(frame: HTMLElement, commands: Commands): void {
  frame.addEventListener('keydown', (event) => {
    const { key, target, ctrlKey, altKey, metaKey, defaultPrevented } = event;
    if (ctrlKey || altKey || metaKey || defaultPrevented) return;
    if (target instanceof HTMLSelectElement || (target instanceof HTMLButtonElement && key === ' '))
      return;
    const command = commandFor(key, commands, target instanceof HTMLInputElement);
    if (!command) return;
    event.preventDefault();
    command();
  });
}
