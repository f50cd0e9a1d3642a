// Child processes, free ports, and waiting on conditions.
// A `scope` is anything with after(cleanUp): a test's context, or what withScope makes.
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { connect, createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join, resolve as resolvePath } from 'node:path';
import { createInterface } from 'node:readline';
import { setTimeout as pause } from 'node:timers/promises';

/** Generous, for a busy machine. WAIT_TIMEOUT_MS=5000 makes a failing test fail sooner. */
const WAIT_TIMEOUT_MS = Number(process.env.WAIT_TIMEOUT_MS ?? 30_000);

// `make deps` puts programs there that the system lacks, or would install as a service.
process.env.PATH = `${resolvePath('build/tools/bin')}:${process.env.PATH}`;

const cleanUps = new WeakMap();

/** Like scope.after, but the last runs first, and one that fails does not stop the others. */
export function defer(scope, cleanUp) {
  if (!cleanUps.has(scope)) {
    cleanUps.set(scope, []);
    scope.after(async () => {
      const failures = [];
      for (const step of cleanUps.get(scope).reverse()) {
        await Promise.resolve()
          .then(step)
          .catch((error) => failures.push(error));
      }
      if (failures.length > 0) throw failures[0];
    });
  }
  cleanUps.get(scope).push(cleanUp);
}

export async function withScope(body) {
  let finish = () => {};
  try {
    return await body({ after: (cleanUp) => (finish = cleanUp) });
  } finally {
    await finish();
  }
}

/** Resolves to the condition's first truthy result. `what` may be a function, asked at the end. */
export async function until(what, condition, timeoutMs = WAIT_TIMEOUT_MS) {
  const deadline = Date.now() + timeoutMs;
  for (let delay = 1; ; delay = Math.min(2 * delay, 50)) {
    const result = await condition();
    if (result) return result;
    if (Date.now() > deadline) {
      throw new Error(`timed out waiting for ${typeof what === 'function' ? await what() : what}`);
    }
    await pause(delay);
  }
}

export function temporaryFolder(scope) {
  const folder = mkdtempSync(join(tmpdir(), 'porthole-test-'));
  defer(scope, () => rmSync(folder, { recursive: true, force: true, maxRetries: 5 }));
  return folder;
}

/** Without what would point a child at the developer's own display or gateway. */
function cleanEnvironment() {
  const isPersonal = ([name]) => /^(PORTHOLE_|DISPLAY$|WAYLAND_DISPLAY$)/.test(name);
  return Object.fromEntries(Object.entries(process.env).filter((entry) => !isPersonal(entry)));
}

export class Child {
  stdout = '';
  stderr = '';
  /** The exit code, or the name of the signal, once it has ended. */
  status = undefined;
  #answers = [];

  constructor(scope, command, args, environment = {}) {
    this.name = command;
    this.process = spawn(command, args.map(String), {
      env: { LANG: 'C.UTF-8', ...cleanEnvironment(), ...environment },
    });
    this.pid = this.process.pid;
    this.process.stdout.setEncoding('utf8').on('data', (text) => (this.stdout += text));
    this.process.stderr.setEncoding('utf8').on('data', (text) => (this.stderr += text));
    this.process.stdin.on('error', () => {});
    this.exited = new Promise((resolve) => {
      // Its own children may hold its output open, so the end of that is not waited for long.
      this.process.on('exit', (code, signal) => setTimeout(resolve, 500, code ?? signal).unref());
      this.process.on('close', (code, signal) => resolve(code ?? signal));
      this.process.on('error', (error) => resolve(error.message));
    }).then((status) => (this.status = status));

    createInterface(this.process.stdout).on('line', (line) => {
      if (line.startsWith('=')) this.#answers.shift()?.(line.slice(1).trim());
    });
    defer(scope, () => this.stop());
  }

  #ended() {
    return new Error(`${this.name} ended (${this.status}):\n${this.stderr}`);
  }

  send(line) {
    this.process.stdin.write(`${line}\n`);
  }

  /** For the tools that answer each line of input with a line that starts with `=`. */
  ask(...words) {
    this.send(words.join(' '));
    return Promise.race([
      new Promise((resolve) => this.#answers.push(resolve)),
      this.exited.then(() => Promise.reject(this.#ended())),
    ]);
  }

  #untilText(stream, pattern, timeoutMs) {
    const found = () => {
      const match = pattern.exec(this[stream]);
      if (!match && this.status !== undefined) throw this.#ended();
      return match;
    };
    return until(
      () => `${this.name} to print ${pattern}:\n${this.stdout}${this.stderr}`,
      found,
      timeoutMs,
    );
  }

  untilOutput(pattern, timeoutMs) {
    return this.#untilText('stdout', pattern, timeoutMs);
  }

  untilLog(pattern, timeoutMs) {
    return this.#untilText('stderr', pattern, timeoutMs);
  }

  async stop(signal = 'SIGTERM') {
    // In this order: a late SIGCONT cancels the SIGSTOP that LeakSanitizer waits for at exit.
    this.process.kill('SIGCONT');
    this.process.kill(signal);
    const impatience = setTimeout(() => this.process.kill('SIGKILL'), 15_000);
    await this.exited;
    clearTimeout(impatience);
    return this.status;
  }
}

/** Runs a program to its end, and gives the Child. */
export async function run(scope, command, args, environment, timeoutMs = 60_000) {
  const child = new Child(scope, command, args, environment);
  child.process.stdin.end();
  await until(`${command} to end`, () => child.status !== undefined, timeoutMs);
  return child;
}

/** What a program prints, which must succeed. */
export async function output(...how) {
  const { name, status, stdout, stderr } = await run(...how);
  if (status !== 0) throw new Error(`${name} failed (${status}):\n${stdout.slice(-2000)}${stderr}`);
  return stdout;
}

export function descendants(pid) {
  const parents = execFileSync('ps', ['-eo', 'pid=,ppid='], { encoding: 'utf8' })
    .trim()
    .split('\n')
    .map((line) => line.trim().split(/\s+/).map(Number));
  const below = (id) =>
    parents.filter(([, parent]) => parent === id).flatMap(([child]) => [child, ...below(child)]);
  return below(pid);
}

export async function freePort() {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address();
  await new Promise((resolve) => server.close(resolve));
  return port;
}

export function untilListening(port) {
  return until(`port ${port} to open`, async () => {
    const socket = connect(port, '127.0.0.1');
    const isOpen = await once(socket, 'connect').then(
      () => true,
      () => false,
    );
    socket.destroy();
    return isOpen;
  });
}
