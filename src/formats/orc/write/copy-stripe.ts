// Taking a stripe from one file to another as bytes.

import { Arena } from '../../batch/arena.ts';
import { sameType } from '../../batch/type-text.ts';
import { corrupt } from '../../errors.ts';
import type { InputFile } from '../../storage/storage.ts';
import { WriterId } from '../constants.ts';
import type { OrcReader } from '../read/reader.ts';
import { readStripeFooter } from '../read/stripe.ts';
import { flattenTree } from '../types.ts';
import { hasBloomFilter } from './column.ts';
import type { OrcSettings } from './options.ts';
import type { EncodedStripe } from './stripe.ts';

/**
 * Whether a file's stripes can be appended to one with these settings. Those of other writers cannot, since how far a
 * stripe's statistics are trusted and how its dates are read depend on the file's footer.
 */
export async function canCopyStripes(file: InputFile, reader: OrcReader, settings: OrcSettings): Promise<boolean> {
  const { footer, postscript, layout } = reader;
  const isAlike =
    footer.writer === WriterId.SKEP &&
    footer.rowIndexStride === settings.rowIndexStride &&
    postscript.compression === settings.compression &&
    postscript.compressionBlockSize === settings.compressionBlockBytes &&
    sameType(layout.root.type, settings.root.type);
  const filtered = flattenTree(settings.root).filter((node) => hasBloomFilter(node, settings));
  if (!isAlike || filtered.length === 0 || footer.stripes.length === 0) return isAlike;
  const { columns } = await readStripeFooter(file, layout, footer.stripes[0]);
  return filtered.every(({ id }) => columns[id]?.bloomEncoding !== undefined);
}

/** Takes one read of the file. */
export async function readEncodedStripe(file: InputFile, reader: OrcReader, index: number): Promise<EncodedStripe> {
  const { offset, ...information } = reader.footer.stripes[index];
  const statistics = (await reader.stripeStatistics()).at(index);
  if (statistics?.length !== reader.footer.types.length) throw corrupt(`stripe ${index} has no statistics`);
  const arena = new Arena();
  const byteLength = information.indexLength + information.dataLength + information.footerLength;
  return { chunks: [await file.read(offset, byteLength, arena)], arena, information, statistics };
}
