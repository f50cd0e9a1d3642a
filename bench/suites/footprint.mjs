// A gateway with no feature turned on, beside the last release: its start, its rest and its memory.
import { once } from 'node:events';
import { setTimeout as pause } from 'node:timers/promises';
import { Gateway, RELEASE_BINARY } from '../../tests/e2e/lib/gateway.mjs';
import { startPainter } from '../../tests/e2e/lib/painter.mjs';
import { withScope } from '../../tests/e2e/lib/process.mjs';
import { Viewer } from '../../tests/e2e/lib/rfb.mjs';
import { startXvfb } from '../../tests/e2e/lib/xserver.mjs';
import { median } from '../report.mjs';
import { cpuMs, pssKib } from '../usage.mjs';

const BINARIES = { Porthole: RELEASE_BINARY, 'last release': 'build/bench/released' };
const IDLE_S = 30;

/** Gives a gateway, and how long it took to print its links. */
async function start(scope, display, binary) {
  const gateway = new Gateway(scope, ['serve', '--display', display], { binary });
  const spawned = performance.now();
  await once(gateway.child.process.stdout, 'data');
  const ms = performance.now() - spawned;
  return { ms, gateway: await gateway.ready() };
}

const withinTenth = {
  target: 'within a tenth',
  judge(of) {
    const ratio = of('Porthole') / of('last release');
    return [ratio <= 1.1, `${ratio.toFixed(2)}x`];
  },
};

export const footprint = {
  columns: Object.keys(BINARIES),

  async measure(scope, column) {
    const { display } = await startXvfb(scope, { size: '1280x800' });
    const painter = startPainter(scope, display);
    await painter.open(0, [0, 0, 1280, 800]);
    const times = [];
    while (times.length < 40)
      times.push((await withScope((inner) => start(inner, display, BINARIES[column]))).ms);

    const { gateway } = await start(scope, display, BINARIES[column]);
    const { pid } = gateway.child;
    const alone = pssKib(pid);
    await painter.untilShownBy(await Viewer.connect(scope, gateway.socketUrl()));
    await pause(6000); // by then it has given freed memory back
    const before = cpuMs(pid);
    await pause(1000 * IDLE_S);
    return { startMs: median(times), alone, idleMs: cpuMs(pid) - before, watched: pssKib(pid) };
  },

  rows: [
    { title: 'start-up, ms', key: 'startMs', ...withinTenth },
    { title: 'memory with no viewer, MiB', key: 'alone', unit: 1024, ...withinTenth },
    { title: 'memory with a viewer, MiB', key: 'watched', unit: 1024, ...withinTenth },
    { title: `CPU in ${IDLE_S} idle seconds with a viewer, ms`, key: 'idleMs', ...withinTenth },
  ],
};
