/** Client of Porthole's API, under the names of E2B Desktop. */
export { Porthole, type PortholeOptions } from './client.js';
export { CommandHandle } from './command-handle.js';
export {
  AuthenticationError,
  CommandExitError,
  FileNotFoundError,
  HumanInControl,
  InvalidArgumentError,
  NotEnoughSpaceError,
  NotFoundError,
  PortholeError,
  PortholeError as SandboxError,
  RateLimitError,
  TimeoutError,
} from './errors.js';
export type * from './models.js';
export type * from './options.js';
export * from './results.js';
export { type SignedLink, deriveLinkSecret, signLink } from './signing.js';
export { WatchHandle } from './watch.js';
