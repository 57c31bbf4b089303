import type { Batch } from '../batch/batch.ts';
import { fixedColumn } from '../batch/column.ts';
import { BIGINT } from '../batch/types.ts';
import { codecToRead } from '../compression/stream-read.ts';
import { SkepError } from '../errors.ts';
import type { FormatReader, ReadRequest } from '../files/format.ts';
import {
  batchOf,
  describeUnparsed,
  mostRecords,
  openDecoder,
  reportUnparsed,
  resolveSchema,
} from '../serde/records.ts';
import type { SerDeOptions } from '../serde/serde.ts';
import type { InputFile } from '../storage/storage.ts';
import { linesEndedBy } from './framing.ts';
import { type LineLayout, lineLayout, type TextOptions } from './options.ts';
import { alignToLines, lineAt, openRange, planRanges, type TextRange } from './parts.ts';
import type { DecodedBlock } from './record-reader.ts';

export interface TextPart extends TextRange {
  readonly options: TextOptions & SerDeOptions;
}

/** A later part knows no line's number, and cannot tell where a delimiter that may overlap itself starts. */
function canSplit({ delimiter, headerLines, footerLines }: LineLayout): boolean {
  return headerLines <= 1 && footerLines === 0 && (delimiter?.length ?? 1) === 1;
}

export async function openText(file: InputFile, given: TextOptions): Promise<FormatReader<TextPart>> {
  const options = await resolveSchema(given);
  const codec = await codecToRead(file, options.compression);
  // This refuses bad SerDe options now, rather than at the first row.
  await openDecoder(options, options.schema);
  const parts = planRanges(file, { codec }, canSplit(lineLayout(options))).map((range) => ({ ...range, options }));
  return {
    schema: options.schema,
    plan: async () => parts,
    describe: async () => ({ details: { compression: codec?.name ?? 'none' } }),
  };
}

function addOffsets(batch: Batch, { positionOf }: DecodedBlock): Batch {
  const offsets = batch.arena.array(BigInt64Array, batch.numRows);
  for (let row = 0; row < offsets.length; row++) offsets[row] = BigInt(positionOf(row));
  const fields = [...batch.schema.fields, { name: 'offset', type: BIGINT }];
  return batch.withColumns({ fields }, [...batch.columns, fixedColumn(BIGINT, offsets)]);
}

export async function* readText(
  file: InputFile,
  part: TextPart,
  { schema, withOffsets }: ReadRequest,
): AsyncGenerator<Batch> {
  const { options } = part;
  const { delimiter, headerLines, footerLines } = lineLayout(options);
  const lines = linesEndedBy(delimiter);
  const decoder = await openDecoder(options, schema);
  const reader = await openRange(file, await alignToLines(file, part, lines), lines);
  const origin = part.offset > 0 ? ` after byte ${reader.position}` : '';
  let nextLine = 1 + (part.offset === 0 ? await reader.skipRecords(headerLines) : 0);
  for await (const block of reader.decode(decoder, mostRecords(options.schema), footerLines)) {
    const { unparsed } = block;
    if (unparsed && options.strict) {
      const place = await lineAt(file, part, lines, block.positionOf(unparsed.record));
      throw new SkepError('INVALID_VALUE', describeUnparsed(unparsed, place));
    }
    const report = unparsed && reportUnparsed(unparsed, `line ${nextLine + unparsed.record}${origin}`);
    nextLine += block.numRows;
    const batch = batchOf(block, schema, block.arena, report);
    yield withOffsets ? addOffsets(batch, block) : batch;
  }
}
