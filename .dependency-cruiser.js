/** The folders of web/, from the top down. Each imports only those that come after it. */
const LAYERS = [
  'page',
  'replay',
  'view',
  'files',
  'input',
  'picture',
  'connection',
  'decode',
  'state',
];

export default {
  forbidden: [
    { name: 'no-circle', severity: 'error', from: {}, to: { circular: true } },
    // An import that cannot be followed could hide a circle.
    {
      name: 'no-unresolved',
      severity: 'error',
      from: {},
      to: { couldNotResolve: true, path: '^\\.' },
    },
    ...LAYERS.slice(1).map((layer, i) => ({
      name: `${layer}-imports-upwards`,
      severity: 'error',
      from: { path: `^web/${layer}/` },
      to: { path: `^web/(${LAYERS.slice(0, i + 1).join('|')})/` },
    })),
  ],
  options: {
    tsPreCompilationDeps: true, // imports of types count too
    doNotFollow: { path: 'node_modules' },
  },
};
