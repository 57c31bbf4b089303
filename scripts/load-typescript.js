// `node --import` this to run the TypeScript source, in worker threads too.
import { register } from 'tsx/esm/api';

register();
