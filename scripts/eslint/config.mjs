import js from '@eslint/js';
import globals from 'globals';

export default [
  js.configs.recommended,
  {
    files: ['src/**'],
    languageOptions: {globals: globals.browser},
    rules: {
      'eqeqeq': 'error',
      'max-len': ['error', 100],
      'max-lines-per-function': ['error', 80],
      'no-shadow': 'error',
      'no-var': 'error',
      'prefer-const': 'error',
    },
  },
  {ignores: ['src/**'], languageOptions: {globals: globals.node}},
];
