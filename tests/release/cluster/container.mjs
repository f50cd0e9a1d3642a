// Runs one container of a pod under bubblewrap, with the user, mounts and command of its spec.
// This machine's programs take the place of the image. Seccomp and resource limits are not applied.
import { chmodSync, chownSync, readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { RELEASE_BINARY } from '../../e2e/lib/gateway.mjs';
import {
  Child,
  defer,
  descendants,
  output,
  temporaryFolder,
  until,
} from '../../e2e/lib/process.mjs';
import { findNginx } from '../../e2e/lib/proxies.mjs';

const PATH = '/opt/bin:/usr/bin:/bin';
const SYSTEM_FOLDERS = ['/usr', '/bin', '/lib', '/lib64', '/etc', '/var/lib/xkb'];

/** The stages of the Dockerfile that make up each of our images. */
const STAGES = { 'porthole-gateway': ['gateway'], porthole: ['gateway', 'sandbox'] };

/** The ENV and ENTRYPOINT of one of our images. Any other image has neither. */
function readImage(image) {
  const text = readFileSync('Dockerfile', 'utf8')
    .split(/^FROM .* AS /m)
    .filter((stage) => STAGES[image]?.includes(stage.split('\n')[0]))
    .join('');
  const pairs = [...text.matchAll(/^ENV (.*)/gm)].flatMap(([, line]) => line.split(' '));
  return {
    variables: Object.fromEntries(pairs.map((pair) => pair.split('='))),
    entrypoint: JSON.parse(/^ENTRYPOINT (.*)/m.exec(text)?.[1] ?? '[]'),
  };
}

/** The spec's variables, each a plain value or one of the pod's labels. */
function readVariables(pod, { env = [] }) {
  const label = ({ fieldRef }) => /^metadata\.labels\['(.+)'\]$/.exec(fieldRef.fieldPath)[1];
  return Object.fromEntries(
    env.map(({ name, value, valueFrom }) => [name, value ?? pod.metadata.labels[label(valueFrom)]]),
  );
}

function mountFlags(scope, spec, { volumes, resolverFile }, { runAsUser, runAsGroup }, home) {
  const flags = SYSTEM_FOLDERS.flatMap((folder) => ['--ro-bind-try', folder, folder]);
  const mount = (source, path, isReadOnly) => {
    const parent = resolve(path, '..');
    flags.push('--perms', '0755', '--dir', parent);
    flags.push(isReadOnly ? '--ro-bind' : '--bind', source, path);
  };
  flags.push('--proc', '/proc', '--dev', '/dev');
  mount(resolverFile, '/etc/resolv.conf', true);
  mount(resolve(RELEASE_BINARY), '/opt/bin/porthole', true);
  mount(findNginx(), '/opt/bin/nginx', true);

  // What an image lets its user write to. It is new at each start.
  for (const path of home ? ['/tmp', home] : ['/tmp']) {
    const folder = temporaryFolder(scope);
    chownSync(folder, runAsUser, runAsGroup);
    chmodSync(folder, 0o755);
    mount(folder, path, spec.securityContext.readOnlyRootFilesystem);
  }
  // A runtime mounts outer paths first, whatever their order in the spec.
  const mounts = [...spec.volumeMounts].sort((a, b) => a.mountPath.length - b.mountPath.length);
  for (const { name, mountPath, readOnly } of mounts) mount(volumes[name], mountPath, readOnly);
  return [...flags, '--remount-ro', '/', '--chdir', home ?? '/'];
}

/** `shared` has the pod's `enter` command, its `resolverFile`, and its `volumes`' folders by name. */
export async function startContainer(scope, pod, spec, shared) {
  const image = readImage(spec.image);
  const own = readVariables(pod, spec);
  const variables = Object.entries({ PATH, ...image.variables, ...own });
  const command = [...(spec.command ?? image.entrypoint), ...(spec.args ?? [])].map((word) =>
    word.replace(/\$\((\w+)\)/g, (reference, name) => own[name] ?? reference),
  );
  const user = { ...pod.spec.securityContext, ...spec.securityContext };
  const asUser = [
    'setpriv',
    `--reuid=${user.runAsUser}`,
    `--regid=${user.runAsGroup}`,
    `--groups=${user.fsGroup}`,
    '--bounding-set=-all',
    '--inh-caps=-all',
    '--no-new-privs',
    '--pdeathsig=KILL',
    ...['env', '-i', ...variables.map((pair) => pair.join('='))],
  ];
  // A container's output is a pipe that belongs to its user, so it can open /dev/stdout.
  const withPipe = `exec > >(cat); chown ${user.runAsUser} /dev/stdout; exec "$@"`;
  const child = new Child(scope, 'bash', [
    ...['-c', withPipe, 'bash', ...shared.enter],
    ...['bwrap', '--unshare-pid', '--as-pid-1', '--die-with-parent', '--cap-add', 'ALL'],
    ...mountFlags(scope, spec, shared, user, image.variables.HOME),
    ...asUser,
    ...command,
  ]);

  const isFirst = (pid) => /^NSpid:\t\d+\t1$/m.test(readStatus(pid));
  const pid = await until(
    () => `${spec.name} to start:\n${child.stderr}`,
    () => descendants(child.pid).find(isFirst),
  );
  const inside = (words) => [`--target=${pid}`, '--all', '--root', '--wd', ...asUser, ...words];

  /** Signals the container's first process, as a runtime does. */
  function signal(name) {
    if (child.status === undefined) process.kill(pid, name);
  }
  async function stop(name) {
    signal(name);
    await until(`${spec.name} to end on ${name}`, () => child.status !== undefined);
    return child.status;
  }
  defer(scope, () => stop('SIGKILL'));
  return {
    child,
    signal,
    stop,
    log: () => child.stdout + child.stderr,
    /** Runs a command in the container to its end, and gives its output. */
    exec: (...words) => output(scope, 'nsenter', inside(words)),
    /** Starts a program in the container, which ends with it. */
    spawn(...words) {
      new Child(scope, 'nsenter', inside(words));
    },
  };
}

/** Gives '' for a process that has ended. */
function readStatus(pid) {
  try {
    return readFileSync(`/proc/${pid}/status`, 'utf8');
  } catch {
    return '';
  }
}
