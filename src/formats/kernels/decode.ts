import { kernelModule } from './load.ts';

interface DecodeKernel {
  readTimestamps(source: number, count: number, digits: number, target: number): void;
  readInt96(source: number, count: number, target: number): void;
  readHalfFloats(source: number, count: number, target: number): void;
  foldCrc32(start: number, end: number, sum: number, target: number): void;
}

export const decodeKernel: () => DecodeKernel = kernelModule<DecodeKernel>('decode');
