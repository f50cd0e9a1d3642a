// A Kubernetes control plane on loopback: etcd, kube-apiserver and kube-controller-manager.
import { generateKeyPairSync, randomUUID } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Child, freePort, output, run, temporaryFolder, until } from '../../e2e/lib/process.mjs';
import { makeCertificate } from '../../e2e/lib/proxies.mjs';
import { NODE_ADDRESS, SERVICE_RANGE } from './network.mjs';

/** The controllers that make service accounts, a Deployment's pods and a Service's endpoints. */
const CONTROLLERS = ['serviceaccount', 'deployment', 'replicaset', 'endpointslice'];
const START_TIMEOUT_MS = 120_000;

async function startEtcd(scope) {
  const [url, peerUrl] = [await freePort(), await freePort()].map(
    (port) => `http://127.0.0.1:${port}`,
  );
  new Child(scope, 'etcd', [
    `--data-dir=${temporaryFolder(scope)}`,
    `--listen-client-urls=${url}`,
    `--advertise-client-urls=${url}`,
    `--listen-peer-urls=${peerUrl}`,
    `--initial-advertise-peer-urls=${peerUrl}`,
    `--initial-cluster=default=${peerUrl}`,
  ]);
  return url;
}

/** Gives the server, and the path of a kubeconfig for its administrator. */
async function startApiServer(scope, folder, etcdUrl) {
  const save = (name, text) => {
    writeFileSync(join(folder, name), text);
    return join(folder, name);
  };
  const [port, token] = [await freePort(), randomUUID()];
  const { cert, key } = await makeCertificate(scope, '127.0.0.1');
  const { privateKey } = generateKeyPairSync('rsa', { modulusLength: 2048 });
  const accountKey = save('accounts.pem', privateKey.export({ type: 'pkcs1', format: 'pem' }));
  const url = `https://127.0.0.1:${port}`;
  const server = new Child(scope, 'kube-apiserver', [
    `--etcd-servers=${etcdUrl}`,
    '--bind-address=127.0.0.1',
    `--secure-port=${port}`,
    `--advertise-address=${NODE_ADDRESS}`,
    '--endpoint-reconciler-type=none',
    `--tls-cert-file=${cert}`,
    `--tls-private-key-file=${key}`,
    `--token-auth-file=${save('tokens.csv', `${token},admin,admin,system:masters\n`)}`,
    '--authorization-mode=RBAC',
    `--service-account-issuer=${url}`,
    `--service-account-key-file=${accountKey}`,
    `--service-account-signing-key-file=${accountKey}`,
    `--service-cluster-ip-range=${SERVICE_RANGE}`,
  ]);
  const config = {
    apiVersion: 'v1',
    kind: 'Config',
    clusters: [{ name: 'test', cluster: { server: url, 'certificate-authority': cert } }],
    users: [{ name: 'admin', user: { token } }],
    contexts: [{ name: 'test', context: { cluster: 'test', user: 'admin' } }],
    'current-context': 'test',
  };
  return { server, kubeconfig: save('kubeconfig', JSON.stringify(config)) };
}

/** Its `kubectl`, `get` and `create` work in `namespace`. `environment` leads any kubectl to it. */
export async function startControlPlane(scope, namespace) {
  const folder = temporaryFolder(scope);
  const { server, kubeconfig } = await startApiServer(scope, folder, await startEtcd(scope));
  const environment = { KUBECONFIG: kubeconfig, HOME: folder };
  await until(
    () => `kube-apiserver to be ready:\n${server.stderr.slice(-2000)}`,
    async () => (await run(scope, 'kubectl', ['get', '--raw=/readyz'], environment)).status === 0,
    START_TIMEOUT_MS,
  );
  new Child(scope, 'kube-controller-manager', [
    `--kubeconfig=${kubeconfig}`,
    `--controllers=${CONTROLLERS.join(',')}`,
    '--leader-elect=false',
    '--secure-port=0',
    `--flex-volume-plugin-dir=${folder}`,
  ]);

  const kubectl = (...words) => output(scope, 'kubectl', ['-n', namespace, ...words], environment);
  return {
    kubeconfig,
    environment,
    kubectl,
    get: async (...words) => JSON.parse(await kubectl('get', ...words, '--output=json')),
    create(object, ...flags) {
      const file = join(folder, `${randomUUID()}.json`);
      writeFileSync(file, JSON.stringify(object));
      return kubectl('create', '--filename', file, ...flags);
    },
  };
}
