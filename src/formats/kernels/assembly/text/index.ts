export { joinColumns, joinItems, measureReplaced, padText, replaceBytes } from './compose';
export { formatFixed } from './format';
export { findValues, splitMembers, splitObjects, unquoteStrings } from './json';
export { findGrid, findLines, lastGridLines } from './lines';
export { parseFixed, parseText } from './parse';
export { powerTable } from './powers';
export { findCsvRecords, quoteFields, setQuoting, splitCsv, splitQuoted } from './quoted';
export { findDigitString, measureSpans, setNullMarker, spansOfRanges } from './spans';
export { markNulls, setSeparator, splitFields, splitItems } from './split';
