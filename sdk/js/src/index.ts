/** Client of Porthole's API, under the names of E2B Desktop. */
export { Porthole, type PortholeOptions } from './client.js';
export { HumanInControl, PortholeError } from './errors.js';
export type * from './models.js';
export { type SignedLink, deriveLinkSecret, signLink } from './signing.js';
