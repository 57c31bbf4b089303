// Columns that hold every row of a file.

import type { InputFile } from '../storage/storage.ts';
import type { Framing } from '../text/framing.ts';
import type { DecodedBlock } from '../text/record-reader.ts';
import { mayBeMisfit, readSample, type Sample, type SampledOptions } from './sample.ts';

const LATE_SAMPLE_BYTES = 16 << 10;

/** How a format tells its layout from samples, and reads with it. */
export interface Inference<Layout> {
  readonly framing: Framing;
  /** Where in the text the rows start. */
  readonly position: number;
  /** The layout of the first sample and of these. */
  infer(lateSamples: readonly Sample[]): Promise<Layout>;
  decode(layout: Layout, position: number): AsyncIterable<DecodedBlock>;
}

async function findMisfit(blocks: AsyncIterable<DecodedBlock>): Promise<number | undefined> {
  for await (const { unparsed, positionOf, arena } of blocks) {
    if (unparsed) return mayBeMisfit(unparsed) ? positionOf(unparsed.record) : undefined;
    arena.release();
  }
  return undefined;
}

/** With `inferFromAll` it reads the file, and takes a further sample wherever a record does not fit. */
export async function inferLayout<Layout>(
  file: InputFile,
  options: SampledOptions,
  { framing, position: start, infer, decode }: Inference<Layout>,
): Promise<Layout> {
  const samples: Sample[] = [];
  let layout = await infer(samples);
  if (!options.inferFromAll || options.schema || options.folderSchema) return layout;
  for (let from = start; ; ) {
    const misfit = await findMisfit(decode(layout, from));
    // What a sample of its own does not mend is left for the scan to report.
    if (misfit === undefined ? from === start : samples.some(({ position }) => position === misfit)) return layout;
    if (misfit !== undefined) {
      samples.push(await readSample(file, { ...options, sampleBytes: LATE_SAMPLE_BYTES }, framing, misfit));
      layout = await infer(samples);
    }
    // Earlier rows are read again at the end, since a double does not hold every integer.
    from = misfit ?? start;
  }
}
