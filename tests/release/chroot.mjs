// Other Debian systems, from the archives that packaging/dist/dist.mk makes under build/chroots.
import { output, temporaryFolder } from '../e2e/lib/process.mjs';

/** Gives the root of a fresh copy of that system. */
export async function unpackChroot(scope, name) {
  const root = temporaryFolder(scope);
  await output(scope, 'tar', ['-xf', `build/chroots/${name}.tar`, '-C', root]);
  return root;
}

/**
 * A command line that runs its arguments in that root, with this machine's network and /tmp.
 * The mounts are in a namespace of their own, so removing the root cannot reach through them.
 */
export function enterChroot(root) {
  const script = `for folder in dev proc tmp; do
      mkdir -p "$0/$folder" && mount --rbind /$folder "$0/$folder" || exit
    done
    exec chroot "$0" "$@"`;
  return ['unshare', '--mount', '--propagation', 'private', 'sh', '-c', script, root];
}
