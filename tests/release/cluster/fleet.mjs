// Sets up the router and sandboxes of docs/deploy/kubernetes, with the commands of docs/deployment.md.
import assert from 'node:assert/strict';
import { cpSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { example } from '../../e2e/lib/docs.mjs';
import { RELEASE_BINARY } from '../../e2e/lib/gateway.mjs';
import { run, temporaryFolder, until } from '../../e2e/lib/process.mjs';
import { makeCertificate } from '../../e2e/lib/proxies.mjs';
import { startControlPlane } from './control-plane.mjs';
import { prepareNode, startDns, startKubeProxy } from './network.mjs';
import { Pod } from './pod.mjs';
import { request } from './request.mjs';

export const HOST = 'view.example';
const NAMESPACE = 'sandboxes';

const commandsUnder = (heading) => example('deployment.md', 'sh', heading);

/** A cluster that has the router's objects and no sandbox. No pod runs yet. */
export async function startFleet(scope) {
  await prepareNode(scope);
  const cluster = await startControlPlane(scope, NAMESPACE);
  const folder = temporaryFolder(scope);
  cpSync('docs/deploy/kubernetes', folder, { recursive: true });
  const certificate = await makeCertificate(scope, HOST);
  cpSync(dirname(certificate.cert), folder, { recursive: true });

  /** Runs commands in the operator's folder. Any warning fails. */
  async function shell(commands) {
    const { status, stdout, stderr } = await run(
      scope,
      'sh',
      ['-ec', `cd ${folder}\n${commands.replaceAll(' apply ', ' apply --validate=strict ')}`],
      { ...cluster.environment, PATH: `${dirname(resolve(RELEASE_BINARY))}:${process.env.PATH}` },
    );
    assert.deepEqual([status, stderr], [0, '']);
    return stdout;
  }
  await shell(commandsUnder('Signed links'));
  await shell(commandsUnder('Start the router'));
  await startKubeProxy(scope, cluster);
  await startDns(scope, cluster);

  // The pods come from the Deployment, and are admitted only if they meet the namespace's level.
  const { replicas } = (await cluster.get('deployment', 'porthole-router')).spec;
  const routerPods = await until("the router's pods", async () => {
    const { items } = await cluster.get('pods', '--selector=app=porthole-router');
    return items.length === replicas && items;
  });
  const addressOf = async (service) => (await cluster.get('service', service)).spec.clusterIP;

  /** Gives its `pod`, with no container started, its control `link`, and its `api`. */
  async function addSandbox(name) {
    const overlay = readFileSync('docs/deploy/kubernetes/alpha/kustomization.yaml', 'utf8');
    await shell(`mkdir -p ${name}`);
    writeFileSync(join(folder, name, 'kustomization.yaml'), overlay.replaceAll('alpha', name));
    const printed = await shell(commandsUnder('Add a sandbox').replaceAll('alpha', name));
    const link = printed.trim().split('\n').at(-1);
    const token = readFileSync(join(folder, name, 'token'), 'utf8').trim();
    const headers = { Authorization: `Bearer ${token}` };
    const origin = `http://${await addressOf(`sandbox-${name}`)}`;
    return {
      name,
      link,
      key: link.split('#key=')[1],
      token,
      pod: await Pod.prepare(scope, cluster, await cluster.get('pod', `sandbox-${name}`)),
      /** Calls the sandbox's Service, as a backend in the cluster does. */
      api: (path, method) => request(origin, path, { method, headers }),
    };
  }

  return {
    cluster,
    shell,
    addSandbox,
    certificate,
    routerAddress: await addressOf('porthole-router'),
    routers: await Promise.all(routerPods.map((pod) => Pod.prepare(scope, cluster, pod))),
  };
}
