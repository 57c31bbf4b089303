import { fileURLToPath } from 'node:url';
import { testCases } from './cases.ts';

testCases(fileURLToPath(new URL('../../spec/cases/acid', import.meta.url)));
