// Input across broken connections: each message arrives once and in order, or its loss is told.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { setImmediate } from 'node:timers/promises';
import { importWeb } from './lib.mjs';

const { Outbox } = await importWeb('connection/outbox');

/** An outbox on its first connection, whose messages are single letters. */
function start() {
  const world = { now: 0, connection: 0 };
  const outbox = new Outbox(() => world.now);
  world.type = (text, prelude = '') => {
    for (const letter of text)
      outbox.send({ bytes: Buffer.from(letter), isPress: true, prelude: Buffer.from(prelude) });
  };
  world.outbox = outbox;
  /** Gives a function that finishes the message with a text, or makes it fail without one. */
  world.sendLater = () => {
    let settle;
    const bytes = new Promise((resolve, reject) => {
      settle = (text) => (text ? resolve(Buffer.from(text)) : reject(new Error('unreadable')));
    });
    outbox.sendLater(bytes, Buffer.of());
    return (text) => (settle(text), setImmediate());
  };
  world.welcome = (previous) => outbox.onWelcome(++world.connection, previous);
  world.resume = (isSameTurn = true) => {
    world.sent = '';
    const send = (bytes) => (world.sent += bytes);
    return outbox.resume(
      {
        send,
        get bytesSent() {
          return world.sent.length;
        },
      },
      isSameTurn,
    );
  };
  world.break = () => outbox.onBreak();
  world.welcome();
  world.resume();
  return world;
}

test('what did not arrive is sent again, before what was typed meanwhile', () => {
  for (const received of [0, 2, 3]) {
    const world = start();
    world.type('abc');
    world.break();
    world.type('d');
    world.welcome({ connection: 1, received });
    assert.equal(world.resume(), 'whole');
    assert.equal(world.sent, 'abcd'.slice(received));
  }
});

test('a connection that breaks before it is live, or while it resends, loses and doubles nothing', () => {
  const world = start();
  world.type('abcd');
  world.break();
  world.welcome({ connection: 1, received: 1 });
  world.break();
  world.welcome({ connection: 2, received: 50 });
  world.resume();
  assert.equal(world.sent, 'bcd');
  world.break();
  world.welcome({ connection: 3, received: 1 });
  assert.deepEqual([world.resume(), world.sent], ['whole', 'cd']);
});

test('the modifiers of a chord that was cut in two are pressed again', () => {
  const world = start();
  world.type('^');
  world.type('a', '^');
  world.break();
  world.welcome({ connection: 1, received: 1 });
  world.resume();
  assert.equal(world.sent, '^a');
});

test('nothing is sent into another turn, or after a minute', () => {
  for (const [isSameTurn, waitMs] of [
    [false, 0],
    [true, 60_000],
  ]) {
    const world = start();
    world.type('ab');
    world.break();
    world.now += waitMs;
    world.welcome({ connection: 1, received: 1 });
    assert.deepEqual([world.resume(isSameTurn), world.sent], ['lost', '']);
  }
});

test('where the gateway cannot say what arrived, nothing is sent twice, and recent keys are in doubt', () => {
  for (const previous of [null, { connection: 7, received: 0 }]) {
    for (const [restMs, delivery] of [
      [0, 'doubtful'],
      [20_000, 'whole'],
    ]) {
      const world = start();
      world.type('ab');
      world.now += restMs;
      world.break();
      world.type('c');
      world.welcome(previous);
      assert.deepEqual([world.resume(), world.sent], [delivery, 'c']);
    }
  }
});

test('a message that is still being made keeps its place, and holds up the end of the turn', async () => {
  const world = start();
  const finish = world.sendLater();
  const fail = world.sendLater();
  world.type('b');
  world.outbox.sendOnce(Buffer.from('motion'));
  let sentAtDone;
  world.outbox.whenSent(() => (sentAtDone = world.sent));
  await fail();
  assert.deepEqual([world.sent, sentAtDone], ['', undefined]);
  await finish('a');
  assert.deepEqual([world.sent, sentAtDone], ['ab', 'ab']);
});

test('such a message outlasts a break, but not its turn', async () => {
  for (const [isSameTurn, delivery, sent] of [
    [true, 'whole', 'ab'],
    [false, 'lost', ''],
  ]) {
    const world = start();
    const finish = world.sendLater();
    world.type('b');
    world.break();
    world.welcome({ connection: 1, received: 0 });
    assert.equal(world.resume(isSameTurn), delivery);
    await finish('a');
    assert.equal(world.sent, sent);
  }
});
