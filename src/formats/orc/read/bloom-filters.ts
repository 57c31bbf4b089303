// Which of a stripe's bloom filters can be trusted, and for which values.

import { asBytes, isWide } from '../../batch/column.ts';
import { NANOS_PER_SECOND, type Scalar } from '../../batch/scalar.ts';
import { isNested, isText } from '../../batch/types.ts';
import type { ColumnSummary } from '../../expression/summary.ts';
import type { ByteRange } from '../../storage/ranges.ts';
import { GREGORIAN_START_DAY } from '../../time/calendar.ts';
import { bloomMayContain } from '../bloom.ts';
import { StreamKind, UTC_BLOOM_ENCODING, WriterId, WriterVersion } from '../constants.ts';
import { BLOOM_FILTER_INDEX, type BloomFilter } from '../metadata.ts';
import type { TypeNode } from '../types.ts';
import type { Stripe } from './stripe.ts';
import type { FileLayout } from './tail.ts';

/** These C++ releases, and those too old to name themselves, hashed numbers with unsigned shifts. */
const FAULTY_CPP_RELEASE = /^1\.(6\.(\d|1[01])|7\.0)(-|$)/;
/** Even a rate of one in 10^19 needs fewer. */
const MOST_HASH_FUNCTIONS = 64;

function isTrusted(stripe: Stripe, { id, type }: TypeNode): boolean {
  const { writer, softwareVersion = '1.6.0', shortDecimalRuns } = stripe.layout;
  const { bloomEncoding = 0 } = stripe.encoding(id);
  if (bloomEncoding > UTC_BLOOM_ENCODING || isNested(type)) return false;
  if (writer === WriterId.CPP && FAULTY_CPP_RELEASE.test(softwareVersion)) return false;
  switch (type.kind) {
    case 'boolean':
      // Java writes the filter but adds nothing to it.
      return false;
    case 'tinyint':
      // C++ hashes the values after it has narrowed them in place.
      return writer !== WriterId.CPP;
    case 'decimal':
      return !shortDecimalRuns || isWide(type);
    case 'timestamp':
    case 'instant':
      return bloomEncoding === UTC_BLOOM_ENCODING && (type.kind === 'instant' || stripe.timeZone.isUtc);
    default:
      return true;
  }
}

/** The stream of a column's bloom filters, if it has one that can be trusted. */
export function bloomStream(stripe: Stripe, node: TypeNode): ByteRange | undefined {
  const oldIsUsable = !isText(node.type) || stripe.layout.writerVersion >= WriterVersion.UTF8_BLOOM_FILTERS;
  const stream =
    stripe.stream(node.id, StreamKind.BLOOM_FILTER_UTF8) ??
    (oldIsUsable ? stripe.stream(node.id, StreamKind.BLOOM_FILTER) : undefined);
  return stream && isTrusted(stripe, node) ? stream : undefined;
}

/** Development versions of Hive wrote another message here. Doing without the filters loses no row. */
export function parseBloomFilters(index: Uint8Array): readonly BloomFilter[] {
  try {
    return BLOOM_FILTER_INDEX.decode(index).filters;
  } catch {
    return [];
  }
}

/** Values that may have been hashed in another form than the one they are read in. */
function isAmbiguous(value: Scalar, { type }: TypeNode, layout: FileLayout): boolean {
  if (type.kind === 'date') return layout.hybridCalendar && (value as number) < GREGORIAN_START_DAY;
  return (type.kind === 'timestamp' || type.kind === 'instant') && (value as bigint) < NANOS_PER_SECOND;
}

export function bloomQuery(filter: BloomFilter, node: TypeNode, layout: FileLayout): ColumnSummary['mayContain'] {
  const { numHashFunctions, utf8Bitset, bitset = [] } = filter;
  const bits = utf8Bitset ?? asBytes(BigInt64Array.from(bitset));
  if (bits.length === 0 || bits.length % 8 !== 0 || numHashFunctions > MOST_HASH_FUNCTIONS) return undefined;
  return (value) => isAmbiguous(value, node, layout) || bloomMayContain(bits, numHashFunctions, node.type, value);
}
