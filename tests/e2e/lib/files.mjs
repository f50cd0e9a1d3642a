// Files on their way into and out of a gateway.
import { once } from 'node:events';
import { readdirSync, readlinkSync, statSync } from 'node:fs';
import { request as plainRequest } from 'node:http';
import { request as secureRequest } from 'node:https';
import { until } from './process.mjs';

export const fileUrl = (path, fields = {}, route = '/files') =>
  `${route}?${new URLSearchParams({ path, ...fields })}`;

/** A request that the test writes and reads by itself. `response` never rejects. With a page's token, it goes the page's way. */
export function openRequest(gateway, method, url, headers = {}) {
  const prefix = headers['X-Auth-Token'] ? '' : '/api/v1';
  const request = (gateway.ca ? secureRequest : plainRequest)(`${gateway.url}${prefix}${url}`, {
    method,
    agent: false,
    ca: gateway.ca,
    headers: { Authorization: `Bearer ${gateway.token}`, ...headers },
  });
  request.on('error', () => {}).flushHeaders();
  const response = once(request, 'response').then(
    ([answer]) => answer,
    (error) => error,
  );
  return { request, response };
}

/** The status and the code of a response that is an error. */
export async function errorOf(response) {
  const answer = await response;
  return [answer.statusCode, JSON.parse(Buffer.concat(await answer.toArray())).error.code];
}

function openFiles(gateway, folder) {
  const descriptors = `/proc/${gateway.child.pid}/fd`;
  return readdirSync(descriptors).filter((name) => {
    try {
      const path = `${descriptors}/${name}`;
      return readlinkSync(path).startsWith(`${folder}/`) && statSync(path).isFile();
    } catch {
      return false;
    }
  });
}

/** Waits until the gateway has this many files open in a folder, those without a name included. */
export const untilOpenFiles = (gateway, folder, count) =>
  until(`${count} open files`, () => openFiles(gateway, folder).length === count);
