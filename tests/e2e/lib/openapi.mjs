// Holds the API's answers against docs/openapi.yaml. Every call that a test makes comes through here.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import Ajv from 'ajv/dist/2020.js';
import { parse } from 'yaml';

/** Puts what each $ref names in its place, and makes a field that is not described an error. */
function resolve(node, root) {
  if (node === null || typeof node !== 'object') return node;
  if (Array.isArray(node)) return node.map((item) => resolve(item, root));
  const { $ref, ...own } = node;
  const target = $ref
    ?.split('/')
    .slice(1)
    .reduce((parent, name) => parent[name], root);
  const entries = Object.entries({ ...target, ...own }).map(([name, value]) => [
    name,
    resolve(value, root),
  ]);
  return {
    ...(node.type === 'object' && { additionalProperties: false }),
    ...Object.fromEntries(entries),
  };
}

const source = parse(readFileSync('docs/openapi.yaml', 'utf8'));
export const OPERATIONS = Object.entries(resolve(source.paths, source)).flatMap(([path, methods]) =>
  Object.entries(methods).map(([method, operation]) => ({
    path,
    method: method.toUpperCase(),
    ...operation,
  })),
);

const ajv = new Ajv({
  allowUnionTypes: true,
  formats: { 'date-time': /^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{3}Z$/ },
});
const COMMON_ERRORS = [
  'bad_request',
  'unauthorized',
  'forbidden',
  'body_too_large',
  'too_many_tries',
  'too_many_waiting',
];

export function checkAnswer(method, url, { status, body }) {
  const path = url.split('?')[0];
  const operation = OPERATIONS.find(
    (candidate) =>
      candidate.method === method &&
      new RegExp(`^${candidate.path.replace('{id}', '[^/]+')}$`).test(path),
  );
  if (!operation)
    return assert.ok([401, 404, 405].includes(status), `${method} ${path} is not described`);

  const response =
    operation.responses[COMMON_ERRORS.includes(body?.error?.code) ? 'default' : status];
  assert.ok(response, `${method} ${path} is not described as answering ${status}`);
  if (status >= 400 && body?.error)
    assert.match(response.description, new RegExp(`\`${body.error.code}\``));
  const schema = response.content?.['application/json']?.schema;
  if (schema) assert.ok(ajv.validate(schema, body), `${method} ${path}: ${ajv.errorsText()}`);
  else assert.equal(body, undefined);
}
