// The network of a cluster with one node, which is this process's own network namespace.
// kube-proxy gives each Service its address there, and CoreDNS its name.
import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Child, freePort, output, temporaryFolder } from '../../e2e/lib/process.mjs';

// These ranges are reserved for documentation, and exist only inside the test's namespaces.
const POD_PREFIX = '192.0.2';
export const NODE_ADDRESS = `${POD_PREFIX}.1`;
export const SERVICE_RANGE = '198.51.100.0/24';

export const NODE_NAME = 'node';

/** Not the usual cluster.local, so that a manifest which assumes that one fails. */
const CLUSTER_DOMAIN = 'fleet.test';

let lastHost = 1;

const shell = (scope, lines, wrapper = []) => {
  const [command, ...words] = [...wrapper, 'sh', '-ec', lines.join('\n')];
  return output(scope, command, words);
};

/** Refuses to touch a network namespace that has any interface in use. */
export async function prepareNode(scope) {
  const inUse = await output(scope, 'ip', ['-oneline', 'link', 'show', 'up']);
  assert.equal(inUse, '', 'this needs a new network namespace; run `make test-fleet`');
  await shell(scope, [
    'ip link set lo up',
    'ip link add services up type bridge',
    `ip address add ${NODE_ADDRESS}/32 dev services`,
    `ip route add ${SERVICE_RANGE} dev services`,
    'echo 1 >/proc/sys/net/ipv4/ip_forward',
  ]);
}

export async function startKubeProxy(scope, cluster) {
  await cluster.create({
    apiVersion: 'v1',
    kind: 'Node',
    metadata: { name: NODE_NAME },
    status: { addresses: [{ type: 'InternalIP', address: NODE_ADDRESS }] },
  });
  new Child(scope, 'kube-proxy', [
    `--kubeconfig=${cluster.kubeconfig}`,
    `--hostname-override=${NODE_NAME}`,
    '--proxy-mode=iptables',
    '--nodeport-addresses=primary',
    `--healthz-bind-address=127.0.0.1:${await freePort()}`,
    `--metrics-bind-address=127.0.0.1:${await freePort()}`,
    // Otherwise it would change settings of the whole machine.
    '--conntrack-max-per-core=0',
    '--oom-score-adj=0',
  ]);
}

/** It knows the cluster's names, and asks no other server. */
export async function startDns(scope, cluster) {
  const file = join(temporaryFolder(scope), 'Corefile');
  writeFileSync(
    file,
    `${CLUSTER_DOMAIN}:53 {
       bind ${NODE_ADDRESS}
       kubernetes {
         kubeconfig ${cluster.kubeconfig} test
       }
     }`,
  );
  await new Child(scope, 'coredns', ['-conf', file]).untilOutput(/CoreDNS-/);
}

/** The text that a kubelet puts in a pod's /etc/resolv.conf. */
export function resolverSettings(namespace) {
  const domains = [`${namespace}.svc.${CLUSTER_DOMAIN}`, `svc.${CLUSTER_DOMAIN}`, CLUSTER_DOMAIN];
  return `search ${domains.join(' ')}\nnameserver ${NODE_ADDRESS}\noptions ndots:5\n`;
}

/** The namespaces that a pod's containers share. `enter` is a command line that joins them. */
export async function makePodNamespaces(scope) {
  const host = ++lastHost;
  const address = `${POD_PREFIX}.${host}`;
  const holder = new Child(scope, 'unshare', ['--net', '--ipc', 'sh', '-c', 'echo made; exec cat']);
  await holder.untilOutput(/made/);
  const enter = ['nsenter', `--target=${holder.pid}`, '--net', '--ipc'];
  await shell(scope, [
    `ip link add pod${host} up type veth peer name eth0 netns ${holder.pid}`,
    `ip route add ${address} dev pod${host}`,
  ]);
  await shell(
    scope,
    [
      'ip link set lo up',
      'ip link set eth0 up',
      `ip address add ${address} peer ${NODE_ADDRESS} dev eth0`,
      `ip route add default via ${NODE_ADDRESS}`,
    ],
    enter,
  );
  return { address, enter };
}
