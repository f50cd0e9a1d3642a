// The two SDKs, installed from the packages that were built, behind one way of calling them:
// call('stream.getUrl', [arguments], { options }), in JavaScript's names.
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Child, output, temporaryFolder } from './process.mjs';

export const PYTHON = process.env.PYTHON ?? '/usr/bin/python3';
const { version } = JSON.parse(readFileSync('sdk/js/package.json'));

const snake = (name) => name.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`);
const camel = (name) => name.replace(/_(.)/g, (_, letter) => letter.toUpperCase());
const isRecord = (value) => value?.constructor === Object;
const renamed = (rename) => (_, value) =>
  isRecord(value)
    ? Object.fromEntries(Object.entries(value).map(([name, field]) => [rename(name), field]))
    : value;

/** Each gives `connect`, and `start`, which runs a program in a folder of its own. */
export const INSTALLERS = {
  async python(scope) {
    const folder = temporaryFolder(scope);
    const wheel = `build/sdk/porthole_client-${version}-py3-none-any.whl`;
    await output(scope, PYTHON, ['-m', 'pip', 'install', '--no-index', '--target', folder, wheel]);
    return {
      folder,
      start: (scope, source, environment) =>
        new Child(scope, 'env', ['-C', folder, PYTHON, '-u', '-c', source], environment),
      connect(scope, options) {
        const words = ['tests/tools/sdk_driver.py', JSON.stringify(options, renamed(snake))];
        const driver = new Child(scope, PYTHON, words, { PYTHONPATH: folder });
        return async (name, words = [], keywords = {}) => {
          const line = await driver.ask(
            JSON.stringify([snake(name), words, keywords], renamed(snake)),
          );
          const { value, error } = JSON.parse(line, renamed(camel));
          if (error) throw Object.assign(new Error(), error);
          return value;
        };
      },
    };
  },

  async js(scope) {
    const folder = temporaryFolder(scope);
    const tarball = `./build/sdk/porthole-client-${version}.tgz`;
    await output(scope, 'npm', ['install', '--offline', '--no-audit', '--prefix', folder, tarball]);
    writeFileSync(join(folder, 'entry.mjs'), "export * from 'porthole-client';");
    const { Porthole } = await import(join(folder, 'entry.mjs'));
    return {
      folder,
      start: (scope, source, environment) =>
        new Child(
          scope,
          'env',
          ['-C', folder, 'node', '--input-type=module', '-e', source],
          environment,
        ),
      connect(_, options) {
        const client = new Porthole(options);
        return async (name, words = [], keywords) => {
          const [method, part] = name.split('.').reverse();
          const value = await (client[part] ?? client)[method](...words, keywords);
          if (!value?.[Symbol.asyncIterator]) return value;
          const items = [];
          for await (const item of value) items.push(item);
          return items;
        };
      },
    };
  },
};
