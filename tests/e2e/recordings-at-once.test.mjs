// Several recordings side by side. It is short, since it also runs under ThreadSanitizer.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { BLUE, GREEN, hasColourAt, record, startRecordingSandbox } from './lib/recordings.mjs';

test('four recordings are made and read at once, and a fifth must wait for a stop', async (t) => {
  const { painter, gateway } = await startRecordingSandbox(t, { x: { size: '320x200' } });
  const window = await painter.openApp(0, [0, 0, 200, 200], 'flat', BLUE);
  const four = await Promise.all([{}, {}, {}, { window }].map((what) => record(t, gateway, what)));
  await gateway.expectError([429, 'too_many_recordings'], 'POST', '/recordings', {});
  await four[0].stop();
  const running = [...four.slice(1), await record(t, gateway)];
  await gateway.api('DELETE', four[0].path);

  await gateway.act({ type: 'move', x: 150, y: 150 });
  await painter.ask('draw', 0, 0, 0, 200, 200, 'flat', GREEN, 0, 0);
  await Promise.all(
    running.map(async (recording) => {
      await recording.untilLastFrame('the change', (frame) => hasColourAt(frame, 20, 20, GREEN));
      await recording.stop();
    }),
  );
  const { recordings } = await gateway.api('GET', '/recordings');
  assert.deepEqual(
    recordings.map(({ id, state }) => [id, state]).sort(),
    running.map(({ id }) => [id, 'stopped']).sort(),
  );
});
