// From a page as stored to its levels and values in the kernels' memory.

import { asBuffer } from '../../batch/column.ts';
import { crc32 } from '../../binary/crc32.ts';
import type { BlockCodec } from '../../compression/codec.ts';
import { loadCodec } from '../../compression/codecs.ts';
import { withHadoopFrames } from '../../compression/hadoop-frames.ts';
import { corrupt, SkepError } from '../../errors.ts';
import { heap } from '../../kernels/heap.ts';
import type { Scratch } from '../../kernels/scratch.ts';
import { checkLimit } from '../../limits.ts';
import { BLOCK_CODECS } from '../codecs.ts';
import { allocateExtent, copyToExtent, type Extent } from '../extent.ts';
import { bitWidth, type Codec, type Encoding } from '../metadata.ts';
import { advance, takePrefixed } from './encodings.ts';
import type { Page } from './page-stream.ts';
import type { Levels } from './schema.ts';

/** Gives exactly `byteLength` bytes, in the kernels' memory. */
export type Decompress = (stored: Uint8Array, byteLength: number, scratch: Scratch) => Extent;

export interface DataPage {
  readonly encoding: Encoding;
  readonly repetitions: Extent;
  readonly definitions: Extent;
  readonly values: Extent;
}

/** LZ4 and LZO mean Hadoop's frames to some writers and a raw block to others. A frame starts with a small number. */
function framedOrBare(bare: BlockCodec): Pick<BlockCodec, 'decompress' | 'decompressToScratch'> {
  const framed = withHadoopFrames(bare);
  return {
    decompress(stored, byteLength) {
      try {
        if (stored.length >= 4 && asBuffer(stored).readUInt32BE() <= byteLength)
          return framed.decompress(stored, byteLength);
      } catch {
        // So does raw LZO that opens with a long run of literals.
      }
      return bare.decompress(stored, byteLength);
    },
  };
}

function checkLength(found: number, stated: number): void {
  if (found !== stated) throw corrupt(`a page holds ${found} bytes, but its header says ${stated}`);
}

const copyPlain: Decompress = (bytes, byteLength, scratch) => {
  checkLength(bytes.length, byteLength);
  return copyToExtent(bytes, scratch);
};

export async function loadDecompress(name: Codec): Promise<Decompress> {
  if (name === 'UNCOMPRESSED') return copyPlain;
  const blockCodec = BLOCK_CODECS[name];
  if (!blockCodec) throw new SkepError('UNSUPPORTED', `pages in the codec ${name} cannot be read`);
  const bare = await loadCodec(blockCodec);
  const codec = name === 'LZ4' || name === 'LZO' ? framedOrBare(bare) : bare;
  return (stored, byteLength, scratch) => {
    if (stored.length === 0) return copyPlain(stored, byteLength, scratch);
    checkLimit('blockBytes', byteLength);
    if (!codec.decompressToScratch) return copyPlain(codec.decompress(stored, byteLength), byteLength, scratch);
    let at = 0;
    codec.decompressToScratch(stored, byteLength, (found) => {
      checkLength(found, byteLength);
      at = scratch.allocate(byteLength);
      return at;
    });
    return { at, end: at + byteLength };
  };
}

function verifyChecksum({ header, body }: Page): void {
  if (header.crc !== undefined && (crc32(body) | 0) !== header.crc) throw corrupt('a page does not match its checksum');
}

/** The contents of a dictionary page or of a data page of version 1. */
export function pageContents(page: Page, decompress: Decompress, scratch: Scratch): Extent {
  verifyChecksum(page);
  return decompress(page.body, page.header.uncompressedBytes, scratch);
}

/** The entries in a data page, or undefined for a page of another kind. */
export function entryCount({ header }: Page): number | undefined {
  if (header.type !== 'DATA_PAGE' && header.type !== 'DATA_PAGE_V2') return undefined;
  const count = (header.type === 'DATA_PAGE' ? header.data : header.dataV2)?.numValues;
  if (count === undefined || count < 0) throw corrupt(`a page has ${count ?? 'no count of'} values`);
  return count;
}

/** Rewrites the retired BIT_PACKED encoding, which has the highest bit first, as one packed run of today's. */
function repackLevels(page: Extent, count: number, width: number, scratch: Scratch): Extent {
  const bits = count * width;
  const source = advance(page, Math.ceil(bits / 8));
  const runHeader = [0xff, 0xff, 0xff, 0xff, 0x0f];
  const run = allocateExtent(runHeader.length + Math.ceil(bits / 8), scratch);
  const { u8 } = heap;
  u8.fill(0, run.at, run.end).set(runHeader, run.at);
  for (let bit = 0; bit < bits; bit++) {
    const to = bit + width - 1 - 2 * (bit % width);
    u8[run.at + runHeader.length + (to >>> 3)] |= ((u8[source + (bit >>> 3)] >>> (7 - (bit & 7))) & 1) << (to & 7);
  }
  return run;
}

function takeLevels(page: Extent, encoding: Encoding, count: number, highestLevel: number, scratch: Scratch): Extent {
  if (highestLevel === 0) return { at: page.at, end: page.at };
  if (encoding === 'RLE') return takePrefixed(page);
  if (encoding === 'BIT_PACKED') return repackLevels(page, count, bitWidth(highestLevel), scratch);
  throw corrupt(`levels are in the encoding ${encoding}`);
}

export function openDataPage(page: Page, levels: Levels, decompress: Decompress, scratch: Scratch): DataPage {
  const { type, data, dataV2, uncompressedBytes } = page.header;
  if (type === 'DATA_PAGE' && data) {
    const values = pageContents(page, decompress, scratch);
    const repetitions = takeLevels(values, data.repetitionEncoding, data.numValues, levels.listRepetition, scratch);
    const definitions = takeLevels(values, data.definitionEncoding, data.numValues, levels.definition, scratch);
    return { encoding: data.encoding, repetitions, definitions, values };
  }
  const { encoding, repetitionBytes, definitionBytes, isCompressed = true } = dataV2 as NonNullable<typeof dataV2>;
  const levelBytes = repetitionBytes + definitionBytes;
  if (repetitionBytes < 0 || definitionBytes < 0 || levelBytes > page.body.length) {
    throw corrupt('the levels of a page do not fit in it');
  }
  verifyChecksum(page);
  const stored = page.body.subarray(levelBytes);
  return {
    encoding,
    repetitions: copyToExtent(page.body.subarray(0, repetitionBytes), scratch),
    definitions: copyToExtent(page.body.subarray(repetitionBytes, levelBytes), scratch),
    values: isCompressed ? decompress(stored, uncompressedBytes - levelBytes, scratch) : copyToExtent(stored, scratch),
  };
}
