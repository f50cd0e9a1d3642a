// The parts of moving files that need no browser: names, words, the queue and who may.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { setImmediate as settle } from 'node:timers/promises';
import {
  AGENT,
  Machine,
  OTHER,
  YOU,
  closed,
  importWeb,
  live,
  open,
  settings,
  stream,
  view,
  welcome,
} from './lib.mjs';

const files = await importWeb(
  'files/names',
  'files/words',
  'files/transfers',
  'files/folder',
  'files/upload',
  'files/client',
);

test('a name that is taken gets a number before its extension, within 255 bytes', () => {
  for (const [name, expected] of [
    ['a.pdf', 'a (2).pdf'],
    ['a.b.tar.gz', 'a.b (2).tar.gz'],
    ['.bashrc', '.bashrc (2)'],
    ['Mr. Smith', 'Mr. Smith (2)'],
    [`${'😀'.repeat(62)}abc.txt`, `${'😀'.repeat(61)} (2).txt`],
  ]) {
    assert.equal(files.numberedName(name, 2), expected);
    assert.equal(files.numberedName(name, 0), name);
  }
});

test('a name cannot hide or reverse its characters', () => {
  assert.equal(files.printable('a\u202efdp.exe\n日本'), 'a\ufffdfdp.exe\ufffd日本');
});

test('a size has at most three digits', () => {
  const sizes = [0, 999, 1000, 9960, 999_600, 5e9].map(files.describeSize);
  assert.deepEqual(sizes, ['0 B', '999 B', '1.0 kB', '10 kB', '1.0 MB', '5.0 GB']);
});

test('an upload goes on to the next number if its name is taken while it is sent', async () => {
  const client = {
    exists: async (path) => path === files.hexOf('a.txt'),
    async create(path) {
      if (path === files.hexOf('a (1).txt')) throw new files.FileError('file_exists');
      return Buffer.from(path, 'hex').toString();
    },
  };
  assert.equal(await files.upload(client, '', new File(['x'], 'a.txt'), {}), 'a (2).txt');
});

test('one file moves each way, and a cancelled one that ends late changes nothing', async () => {
  const ends = {};
  const job = (name, direction) => ({
    name,
    direction,
    key: name,
    run: () => new Promise((resolve, reject) => (ends[name] = { resolve, reject })),
  });
  const transfers = new files.Transfers({ onChange() {}, onEnd() {} });
  const phases = () => transfers.all.map(({ phase }) => phase).join(' ');
  transfers.add([job('a', 'up'), job('b', 'up'), job('c', 'down')]);
  transfers.add([job('c', 'down')]);
  assert.equal(phases(), 'waiting waiting waiting');
  transfers.setPaused(false);
  assert.equal(phases(), 'moving waiting moving');
  transfers.cancel([transfers.all[0]]);
  ends.a.resolve({});
  ends.c.reject(new files.FileError('network'));
  await settle();
  assert.equal(phases(), 'cancelled moving failed');
  assert.deepEqual(transfers.clear(), ['up', 'down']);
  assert.equal(phases(), '');
});

test('a folder is not refreshed for someone who has left, so that their turn can time out', async (t) => {
  t.mock.timers.enable({ apis: ['setTimeout', 'Date'] });
  t.mock.method(performance, 'now', () => Date.now());
  globalThis.window = globalThis;
  const list = t.mock.fn(async () => ({ entries: [] }));
  async function listingsWithin(seconds) {
    list.mock.resetCalls();
    for (let i = 0; i < seconds; i++) {
      await settle();
      t.mock.timers.tick(1000);
    }
    return list.mock.callCount();
  }
  const folder = new files.Folder({ list }, () => {});
  folder.setWatched(true);
  assert.equal(await listingsWithin(70), 31);
  assert.equal(await listingsWithin(70), 0);
  folder.onActivity();
  assert.equal(await listingsWithin(10), 5);
  folder.reset();
  assert.equal(await listingsWithin(10), 0);
});

test('files can be chosen by a driver whose link allows them, also while a held turn reconnects', () => {
  assert.match(view.filesRefusal(live(YOU).state), /does not allow files/);
  const machine = new Machine(open(), welcome({ files_token: 'T' }), stream(AGENT), 'rfb-ready');
  const after = (...events) => {
    machine.send(...events);
    return [view.mayMoveFiles(machine.state), view.filesRefusal(machine.state)];
  };
  assert.deepEqual(after(), [false, 'Take over first to move files.']);
  assert.deepEqual(after(stream(OTHER)), [false, 'Ada is driving.']);
  assert.deepEqual(after(stream(YOU, { may_move_files: true })), [true, undefined]);
  assert.deepEqual(after(settings({ viewOnly: true })), [false, 'This view can only watch.']);
  assert.deepEqual(after(settings(), closed(1006)), [false, undefined]);
  assert.match(after('timer', closed(4001))[1], /revoked/);
  machine.send('close');
  assert.equal(machine.state.filesToken, null);
});
