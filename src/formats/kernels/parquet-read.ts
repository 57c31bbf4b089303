import { kernelModule } from './load.ts';

/** Room for the state of one decoder of run lengths and packed bits. */
export const HYBRID_STATE_BYTES = 32;

/** assembly/parquet-read documents each. Booleans come back as 0 or 1. */
interface ParquetReadKernels {
  startHybrid(state: number, source: number, end: number, width: number): void;
  startBits(state: number, source: number, end: number): void;
  readLevels(state: number, count: number, level: number, target: number): number;
  readValidity(state: number, count: number, bitmap: number, first: number): number;
  readCodes(state: number, count: number, entries: number, target: number): number;
  readEntries(state: number, count: number, dictionary: number, entries: number, width: number, target: number): number;

  entriesOfRows(repetitions: number, count: number, rows: number): number;
  rowsStarted(): number;
  slotLevels(
    definitions: number,
    repetitions: number,
    count: number,
    listDefinition: number,
    listRepetition: number,
    target: number,
  ): number;
  levelsToBitmap(definitions: number, count: number, least: number, bitmap: number): number;
  listOffsets(
    definitions: number,
    repetitions: number,
    count: number,
    listDefinition: number,
    listRepetition: number,
    itemDefinition: number,
    offsets: number,
  ): void;

  deltaCount(source: number, end: number): number;
  readDeltas(source: number, end: number, width: number, target: number): number;

  readPlainBytes(source: number, end: number, count: number, lengths: number, data: number): number;
  addPrefixLengths(prefixes: number, lengths: number, count: number, suffixBytes: number): number;
  joinPrefixes(prefixes: number, lengths: number, count: number, suffixes: number, target: number): void;

  resizeIntegers(
    source: number,
    sourceWidth: number,
    isSigned: boolean,
    count: number,
    target: number,
    width: number,
  ): number;
  readFixedDecimals(source: number, sourceWidth: number, count: number, target: number, width: number): number;
  readVariableDecimals(offsets: number, data: number, count: number, target: number, width: number): number;
  joinByteStreams(source: number, count: number, width: number, target: number): void;

  spreadValues(dense: number, validity: number, length: number, width: number, target: number): void;
  lengthsToOffsets(lengths: number, count: number, offsets: number): bigint;

  xxHash64(source: number, byteLength: number): bigint;
  bloomBlock(hash: bigint, blockCount: number): number;
  blockMayContain(block: number, hash: bigint): number;
}

export const parquetReadKernels: () => ParquetReadKernels = kernelModule('parquet-read');
