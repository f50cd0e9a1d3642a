// How long a command takes from start to end: the tarball's, one built from source, and xdotool.
import { machine } from 'node:os';
import { PYTHON } from '../../tests/e2e/lib/clients.mjs';
import { RELEASE_BINARY, startInputSandbox } from '../../tests/e2e/lib/gateway.mjs';
import { output } from '../../tests/e2e/lib/process.mjs';
import { median } from '../report.mjs';

const BINARIES = {
  tarball: `build/dist-${machine()}/root/bin/porthole`,
  'from source': RELEASE_BINARY,
};

/** The commands take turns, so that whatever else the machine does slows them alike. */
const TIMER = `
import json, os, shutil, sys, time
commands = json.loads(sys.argv[1])
quiet = [(os.POSIX_SPAWN_OPEN, 1, os.devnull, os.O_WRONLY, 0)]
def timed(words):
    path, environment = shutil.which(words[0]), dict(os.environ)
    start = time.perf_counter()
    _, status = os.waitpid(os.posix_spawn(path, words, environment, file_actions=quiet), 0)
    assert status == 0, words
    return 1000 * (time.perf_counter() - start)
print(json.dumps([{name: timed(words) for name, words in commands.items()} for _ in range(200)]))`;

const withinTwice = (name) => [
  { title: `porthole ${name}, ms`, key: name },
  {
    title: 'the same, in times xdotool version',
    key: `${name} ratio`,
    target: 'within 2x, for the tarball',
    judge: (of) => [of('tarball') <= 2],
  },
];

export const startup = {
  columns: Object.keys(BINARIES),

  async measure(scope, column) {
    const binary = BINARIES[column];
    const { gateway } = await startInputSandbox(scope, { flags: ['--no-stream'], binary });
    const commands = {
      xdotool: ['xdotool', 'version'],
      '--version': [binary, '--version'],
      health: [binary, 'health'],
      click: [binary, 'click', '10', '50'],
    };
    const environment = { ...gateway.runtime, DISPLAY: gateway.display };
    const runs = JSON.parse(
      await output(scope, PYTHON, ['-c', TIMER, JSON.stringify(commands)], environment),
    );
    const ms = (name) => median(runs.map((run) => run[name]));
    return Object.fromEntries(
      Object.keys(commands).flatMap((name) => [
        [name, ms(name)],
        [`${name} ratio`, ms(name) / ms('xdotool')],
      ]),
    );
  },

  rows: [
    { title: 'xdotool version, ms', key: 'xdotool' },
    ...['--version', 'health', 'click'].flatMap(withinTwice),
  ],
};
