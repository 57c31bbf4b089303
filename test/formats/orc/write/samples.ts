// Values that ORC can hold, in the shapes that reach every form of run.

import fc from 'fast-check';
import { arbitraryScalar } from '../../../../src/testing/index.ts';
import { times } from './files.ts';

/** For `arbitraryBatch`: leaves out the times that the writer refuses. */
export const storableScalars = (type) =>
  type.kind === 'timestamp' || type.kind === 'instant'
    ? arbitraryScalar(type).filter((time) => time >= 0n || time < -999_000_000n)
    : undefined;

/** Runs of 64-bit integers: noise of any width above any base, with outliers, rising, falling, or in steps. */
export const arbitraryIntegers = fc
  .array(
    fc.record({
      base: arbitraryScalar({ kind: 'bigint' }),
      length: fc.oneof(fc.integer({ min: 1, max: 20 }), fc.integer({ min: 1, max: 1100 })),
      bits: fc.nat(64),
      outlierBits: fc.nat(64),
      outlierGap: fc.constantFrom(17, 40, 255, 256, 300, 511, 10_000),
      direction: fc.constantFrom(0n, 0n, 1n, -1n),
      repeats: fc.constantFrom(1, 1, 1, 2, 4, 12),
      seed: fc.bigInt(0n, 2n ** 64n - 1n),
    }),
    { minLength: 1, maxLength: 5 },
  )
  .map((runs) =>
    runs.flatMap(({ base, length, bits, outlierBits, outlierGap, direction, repeats, seed }) => {
      let state = seed;
      let value = base;
      return times(length, (i) => {
        if (i % repeats !== 0) return value;
        state = BigInt.asUintN(64, state * 6364136223846793005n + 1442695040888963407n);
        const noise = state >> BigInt(64 - ((i + 1) % outlierGap === 0 ? outlierBits : bits));
        value = BigInt.asIntN(64, direction === 0n ? base + noise : value + direction * noise);
        return value;
      });
    }),
  );

export const arbitraryOptions = fc.record(
  {
    compression: fc.constantFrom('none', 'snappy', 'zlib', 'zstd', 'lz4'),
    compressionBlockBytes: fc.constantFrom(128, 1000, 65_536),
    rowIndexStride: fc.constantFrom(7, 64, 1000),
    stripeRows: fc.constantFrom(50, 333),
    stripeSizeBytes: fc.constantFrom(2000, 50_000),
    dictionaryThreshold: fc.constantFrom(0, 0.5, 1),
    bloomFilterColumns: fc.constant('*'),
  },
  { requiredKeys: [] },
);
