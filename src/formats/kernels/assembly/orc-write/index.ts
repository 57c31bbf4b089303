export {
  addBloomBytes,
  addBloomEntries,
  addBloomFloats,
  addBloomIntegers,
  bloomBit,
  hashBytes,
  hashDouble,
  hashInteger,
} from './bloom';
export { encodeByteRuns, expandBits, markTag, packFlags } from './byte-runs';
export { encodeIntegers, encodeRepeat } from './integer-runs';
export { padChars, rankCodes, sortEntries } from './strings';
export { countFlags, sumFloats, sumWords } from './sums';
export { encodeDecimals, offsetsToLengths, splitTimestamps, timestampsToMillis, widenIntegers } from './values';
