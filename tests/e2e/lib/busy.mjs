import { availableParallelism } from 'node:os';
import { Child } from './process.mjs';

/** Keeps every core busy until the scope ends. */
export function keepCoresBusy(scope) {
  for (let i = 0; i < availableParallelism(); i++)
    new Child(scope, 'sh', ['-c', 'while :; do :; done']);
}
