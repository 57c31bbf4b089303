// `skep/testing`: generators and checks for testing a codec. It needs the fast-check package.

export {
  ALL_KINDS,
  arbitraryBatch,
  arbitraryScalar,
  arbitrarySchema,
  arbitraryType,
  type BatchOptions,
  type SchemaOptions,
} from './arbitraries.ts';
export { checkBatch, scalarRows } from './check-batch.ts';
