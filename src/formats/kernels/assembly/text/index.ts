export { joinColumns, joinItems, measureReplaced, padText, replaceBytes } from './compose';
export { formatFixed } from './format';
export { findGrid, findLines, lastGridLines } from './lines';
export { parseFixed, parseText } from './parse';
export { powerTable } from './powers';
export { setQuoting, splitQuoted } from './quoted';
export { measureSpans, setNullMarker, spansOfRanges } from './spans';
export { markNulls, setSeparator, splitFields, splitItems } from './split';
