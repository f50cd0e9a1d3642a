// Does a kubelet's work for one pod that the API server has admitted: it fills the volumes, starts
// the containers, runs their probes and reports the result.
import assert from 'node:assert/strict';
import { chmodSync, chownSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { temporaryFolder, until } from '../../e2e/lib/process.mjs';
import { startContainer } from './container.mjs';
import { NODE_NAME, makePodNamespaces, resolverSettings } from './network.mjs';
import { request } from './request.mjs';

/** The files of a volume, as `[name, bytes]`, and their mode. */
async function readVolume(cluster, { name, emptyDir, secret, configMap }) {
  if (emptyDir) return { files: [] };
  assert.ok(secret ?? configMap, `the volume ${name} is of a kind that the test cannot mount`);
  const { data } = await (secret
    ? cluster.get('secret', secret.secretName)
    : cluster.get('configmap', configMap.name));
  const decode = ([file, text]) => [file, Buffer.from(text, secret ? 'base64' : 'utf8')];
  return { files: Object.entries(data).map(decode), mode: (secret ?? configMap).defaultMode };
}

export class Pod {
  /** Those that have been started, by name. */
  containers = {};
  #scope;
  #cluster;
  #shared;

  /** Binds the pod to the node, and gives it its address and volumes. It starts no container. */
  static async prepare(scope, cluster, object) {
    await cluster.create({
      apiVersion: 'v1',
      kind: 'Binding',
      metadata: { name: object.metadata.name },
      target: { kind: 'Node', name: NODE_NAME },
    });
    const pod = new Pod();
    const { address, enter } = await makePodNamespaces(scope);
    const resolverFile = join(temporaryFolder(scope), 'resolv.conf');
    writeFileSync(resolverFile, resolverSettings(object.metadata.namespace));
    const volumes = Object.fromEntries(
      object.spec.volumes.map(({ name }) => [name, temporaryFolder(scope)]),
    );
    Object.assign(pod, { object, address });
    pod.#scope = scope;
    pod.#cluster = cluster;
    pod.#shared = { enter, resolverFile, volumes };
    await pod.fillVolumes();
    return pod;
  }

  /** Everything in a volume belongs to root and to the pod's fsGroup, which can read it. */
  async fillVolumes() {
    const { volumes, securityContext } = this.object.spec;
    for (const volume of volumes) {
      const folder = this.#shared.volumes[volume.name];
      chownSync(folder, 0, securityContext.fsGroup);
      chmodSync(folder, 0o2777);
      const { files, mode } = await readVolume(this.#cluster, volume);
      for (const [name, bytes] of files) {
        writeFileSync(join(folder, name), bytes);
        chmodSync(join(folder, name), mode | 0o440);
      }
    }
  }

  #spec(name) {
    return this.object.spec.containers.find((container) => container.name === name);
  }

  /** Starts these containers, or starts them again, with the volumes as they are. */
  async start(...names) {
    for (const name of names) {
      const spec = this.#spec(name);
      this.containers[name] = await startContainer(this.#scope, this.object, spec, this.#shared);
    }
  }

  /** Runs a container's `startupProbe`, `livenessProbe` or `readinessProbe` once. */
  async passes(name, kind) {
    const { ports, [kind]: probe } = this.#spec(name);
    const { scheme, port, path } = probe.httpGet;
    const { containerPort } = ports.find((each) => each.name === port);
    const url = `${scheme.toLowerCase()}://${this.address}:${containerPort}`;
    const options = { rejectUnauthorized: false, timeoutMs: 1000 * probe.timeoutSeconds };
    const { status } = await request(url, path, options).catch(() => ({}));
    return status >= 200 && status < 400;
  }

  /** Waits until the readiness probes say so, and then tells the API server. */
  async untilReady(isReady = true) {
    const probed = this.object.spec.containers.filter(({ readinessProbe }) => readinessProbe);
    const logs = () => Object.values(this.containers).map((container) => container.log());
    await until(
      () => `${this.object.metadata.name} to be ${isReady ? '' : 'un'}ready:\n${logs().join('')}`,
      async () => {
        const probes = probed.map(({ name }) => this.passes(name, 'readinessProbe'));
        return (await Promise.all(probes)).every(Boolean) === isReady;
      },
    );
    const status = {
      phase: 'Running',
      podIP: this.address,
      podIPs: [{ ip: this.address }],
      conditions: [{ type: 'Ready', status: isReady ? 'True' : 'False' }],
    };
    await this.#cluster.kubectl(
      ...['patch', 'pod', this.object.metadata.name, '--subresource=status'],
      `--patch=${JSON.stringify({ status })}`,
    );
  }

  /** Ends a pod that is being deleted. Each container must end on SIGTERM. */
  async finish() {
    for (const container of Object.values(this.containers)) await container.stop('SIGTERM');
    await this.#cluster.kubectl('delete', 'pod', this.object.metadata.name, '--force');
  }
}
