export { blockMayContain, bloomBlock } from '../shared/split-block-bloom';
export { lengthsToOffsets, spreadValues } from '../shared/spread';
export { xxHash64 } from '../shared/xxhash64';
export { addPrefixLengths, joinPrefixes, readPlainBytes } from './byte-arrays';
export {
  joinByteStreams,
  readFixedDecimals,
  readVariableDecimals,
  resizeIntegers,
} from './convert';
export { deltaCount, readDeltas } from './delta';
export { readCodes, readEntries, readLevels, startBits, startHybrid } from './hybrid';
export { entriesOfRows, levelsToBitmap, listOffsets, rowsStarted, slotLevels } from './levels';
export { readValidity } from './validity';
