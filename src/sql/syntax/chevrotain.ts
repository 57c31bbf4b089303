import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import type * as Chevrotain from 'chevrotain';

const require = createRequire(import.meta.url);

// The package's entry point loads some 700 modules, which alone would use up a short command's time.
// The bundle that it ships beside them has the same exports.
const bundle: typeof Chevrotain = require(join(dirname(require.resolve('chevrotain')), '../chevrotain.min.mjs'));

export const { createToken, EmbeddedActionsParser, EOF, Lexer } = bundle;
