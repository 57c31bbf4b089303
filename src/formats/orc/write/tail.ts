// The end of a file: the stripes' statistics, the footer and the postscript.

import type { Arena } from '../../batch/arena.ts';
import { totalLength } from '../../batch/concat.ts';
import { checkLimit } from '../../limits.ts';
import { Calendar, MAGIC, WriterId, WriterVersion } from '../constants.ts';
import { FOOTER, METADATA, POSTSCRIPT, type StripeInformation } from '../metadata.ts';
import type { ColumnStatistics } from '../statistics.ts';
import { flattenTree, toOrcTypes } from '../types.ts';
import { Compressor } from './compressor.ts';
import { mergeStatistics } from './merge-statistics.ts';
import type { OrcSettings } from './options.ts';

const FILE_VERSION = [0, 12];

export interface WrittenStripe {
  readonly information: StripeInformation;
  readonly statistics: readonly ColumnStatistics[];
}

export interface FileContents {
  readonly stripes: readonly WrittenStripe[];
  readonly numberOfRows: number;
  /** The bytes before the tail. */
  readonly contentLength: number;
  readonly metadata: Readonly<Record<string, string | Uint8Array>>;
}

function encodeFooter(
  settings: OrcSettings,
  { stripes, numberOfRows, contentLength, metadata }: FileContents,
): Uint8Array {
  const statistics = flattenTree(settings.root).map(({ id, type }) => {
    const parts = stripes.map((stripe) => stripe.statistics[id]);
    return mergeStatistics(type, parts);
  });
  return FOOTER.encode({
    headerLength: MAGIC.length,
    contentLength,
    stripes: stripes.map((stripe) => stripe.information),
    types: toOrcTypes(settings.root),
    metadata: Object.entries(metadata).map(([name, value]) => ({ name, value: Buffer.from(value) })),
    numberOfRows,
    statistics,
    rowIndexStride: settings.rowIndexStride,
    // Readers put the known faults in statistics and bloom filters down to particular writers, and trust the others.
    writer: WriterId.SKEP,
    calendar: Calendar.PROLEPTIC_GREGORIAN,
    softwareVersion: 'skep',
  });
}

export async function encodeTail(settings: OrcSettings, contents: FileContents, arena: Arena): Promise<Uint8Array[]> {
  const compressor = await Compressor.load(settings, arena);
  const [metadata, footer] = [
    METADATA.encode({ stripes: contents.stripes.map((stripe) => ({ columns: stripe.statistics })) }),
    encodeFooter(settings, contents),
  ].map((message) => {
    checkLimit('footerBytes', message.length);
    return compressor.chunks(message);
  });
  const postscript = POSTSCRIPT.encode({
    footerLength: totalLength(footer),
    compression: settings.compression,
    compressionBlockSize: settings.compressionBlockBytes,
    version: FILE_VERSION,
    metadataLength: totalLength(metadata),
    // The version at which every writer but Java's starts.
    writerVersion: WriterVersion.UTC_TIMESTAMP_STATISTICS,
    magic: MAGIC,
  });
  return [...metadata, ...footer, postscript, Uint8Array.of(postscript.length)];
}
