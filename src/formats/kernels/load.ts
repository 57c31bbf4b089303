import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { memory as sharedMemory } from './heap.ts';

/** Gives the functions of `assembly/<name>/index.ts`, compiled on first use. */
export function kernelModule<Exports>(name: string, memory = sharedMemory): () => Exports {
  let exports: Exports | undefined;
  return () => {
    if (exports === undefined) {
      const code = readFileSync(createRequire(import.meta.url).resolve(`#kernels/${name}.wasm`));
      exports = new WebAssembly.Instance(new WebAssembly.Module(code), { env: { memory } }).exports as Exports;
    }
    return exports;
  };
}
