import { messageOf, SkepError } from '../errors.ts';

/** Names an export of a module, in a form that any thread can load. */
export interface ModuleExport {
  /** The module's URL. */
  readonly module: string;
  readonly name: string;
}

const loaded = new Map<string, unknown>();

/** Names a function that the module at `module` (usually `import.meta.url`) exports under its own name. */
export function moduleExport(module: string, exported: (...args: never[]) => unknown): ModuleExport {
  loaded.set(`${module}#${exported.name}`, exported);
  return { module, name: exported.name };
}

export async function loadExport<T>({ module, name }: ModuleExport): Promise<T> {
  const key = `${module}#${name}`;
  if (!loaded.has(key)) {
    const exports = await import(module).catch((cause) => {
      throw new SkepError('INVALID_ARGUMENT', `cannot load ${module}: ${messageOf(cause)}`, { cause });
    });
    if (!(name in exports)) throw new SkepError('INVALID_ARGUMENT', `${module} has no export '${name}'`);
    loaded.set(key, exports[name]);
  }
  return loaded.get(key) as T;
}
