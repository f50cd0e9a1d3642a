import js from '@eslint/js';
import globals from 'globals';
import typescript from 'typescript-eslint';

export default typescript.config(
  { ignores: ['build'] },
  js.configs.recommended,
  // Tests hand functions to the browser, so both sets of names are in reach.
  { languageOptions: { globals: { ...globals.node, ...globals.browser } } },
  {
    files: ['**/*.ts'],
    extends: typescript.configs.strictTypeChecked,
    languageOptions: { parserOptions: { projectService: true } },
    rules: {
      '@typescript-eslint/no-confusing-void-expression': [
        'error',
        { ignoreArrowShorthand: true, ignoreVoidReturningFunctions: true },
      ],
      '@typescript-eslint/restrict-template-expressions': ['error', { allowNumber: true }],
    },
  },
  // The decoder indexes typed arrays by masks and checked positions, which the compiler cannot follow.
  { files: ['web/decode/*.ts'], rules: { '@typescript-eslint/no-non-null-assertion': 'off' } },
  // The view's state machine is pure. What it needs of the browser comes in its Environment.
  {
    files: ['web/state/*.ts'],
    rules: {
      'no-restricted-globals': ['error', 'Date', 'globalThis', ...Object.keys(globals.browser)],
      'no-restricted-properties': ['error', { object: 'Math', property: 'random' }],
    },
  },
);
