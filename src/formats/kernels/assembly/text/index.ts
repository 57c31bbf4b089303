export { formatFixed } from './format';
export { parseFixed, parseText } from './parse';
export { powerTable } from './powers';
export { measureSpans, setNullMarker, spansOfRanges } from './spans';
