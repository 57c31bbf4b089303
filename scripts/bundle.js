// Bundles the source into dist/. Loading its hundreds of modules one by one would take longer than most commands.

import { readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join, posix, relative, sep } from 'node:path';
import { fileURLToPath } from 'node:url';
import { build } from 'rolldown';
import { bundlePage } from './bundle-page.js';

const root = fileURLToPath(new URL('..', import.meta.url));
const source = join(root, 'src');
const dist = join(root, 'dist');
const manifest = createRequire(import.meta.url)('../package.json');

/** A chunk is its roots and all that they import, less what an earlier chunk has. The rest is split as it is used. */
const CHUNK_ROOTS = {
  worker: 'formats/workers/serve.ts',
  // With the small modules that others share with a format, which would otherwise bring that format's chunk along.
  formats: [
    'formats/index.ts',
    'formats/binary/crc32.ts',
    'formats/encode/bounds.ts',
    'formats/encode/dense.ts',
    'formats/encode/dictionary.ts',
    'formats/encode/setting-reader.ts',
    'formats/keys/sort.ts',
    'formats/serde/records.ts',
    'formats/storage/ranges.ts',
    'sql-methods.ts',
  ],
  'orc-read': 'formats/orc/format.ts',
  'orc-write': 'formats/orc/write/writer.ts',
  'parquet-read': 'formats/parquet/format.ts',
  'parquet-write': 'formats/parquet/write/writer.ts',
  text: 'formats/text/format.ts',
  acid: 'acid/index.ts',
  catalog: 'catalog/index.ts',
  sql: 'sql/index.ts',
  command: ['cli/print-rows.ts', 'cli/storage.ts'],
  'command-warehouse': 'cli/warehouse.ts',
  'command-sql': 'cli/sql.ts',
};

const OWN_URL = /(?<!createRequire\(|`)import\.meta\.url/g;
const DIST_MARK = '__DIST__';

const nameOf = (path) => relative(source, path).replaceAll(sep, '/').replace(/\.ts$/, '');

/** Threads load a job, a format or a SerDe by its module's URL, so those modules keep a file of their own. */
function entryNames() {
  const files = readdirSync(source, { recursive: true }).filter((file) => file.endsWith('.ts'));
  const named = files.map((file) => join(source, file)).filter((path) => readFileSync(path, 'utf8').match(OWN_URL));
  const builtIn = readFileSync(join(source, 'formats/files/built-in.ts'), 'utf8').matchAll(/exported\('([^']+)'/g);
  const published = [...Object.values(manifest.exports), ...Object.values(manifest.bin)];
  return [
    ...named.map(nameOf),
    ...Array.from(builtIn, ([, path]) => `formats/${path}`),
    ...published.flatMap((path) => /dist\/(.*)\.js$/.exec(path)?.[1] ?? []),
  ];
}

const keepModuleUrls = {
  name: 'keep-module-urls',
  transform: (code, id) =>
    id.startsWith(source)
      ? code.replace(OWN_URL, `new URL('${DIST_MARK}/${nameOf(id)}.js', import.meta.url).href`)
      : null,
  renderChunk: (code, { fileName }) => code.replaceAll(DIST_MARK, posix.relative(posix.dirname(fileName), '.') || '.'),
};

function licensesOf(moduleIds) {
  const folders = new Set(moduleIds.flatMap((id) => /^.*node_modules.(@[^/\\]+.)?[^/\\]+/.exec(id)?.[0] ?? []));
  return [...folders].sort().map((folder) => {
    const { name, version } = JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8'));
    const file = readdirSync(folder).find((each) => /^licen[cs]e/i.test(each));
    return `# ${name} ${version}\n\n${readFileSync(join(folder, file), 'utf8')}`;
  });
}

// What is not among these is bundled: the libraries that every command loads, each of which is dozens of modules.
const installed = Object.keys({ ...manifest.dependencies, ...manifest.peerDependencies });
rmSync(join(dist, 'chunks'), { recursive: true, force: true });
const { output } = await build({
  input: {
    ...Object.fromEntries(entryNames().map((name) => [name, join(source, `${name}.ts`)])),
    // It is required only when a user's function is in TypeScript.
    sucrase: 'sucrase/dist/esm/index.js',
  },
  platform: 'node',
  // Chevrotain builds its grammar with lodash at every start. These do the same with less work.
  resolve: { alias: { 'lodash-es': 'es-toolkit/compat' } },
  external: (id) => installed.some((name) => id === name || id.startsWith(`${name}/`)),
  preserveEntrySignatures: 'allow-extension',
  plugins: [keepModuleUrls],
  output: {
    dir: dist,
    chunkFileNames: 'chunks/[name].js',
    // A job is found by its function's name.
    keepNames: true,
    comments: false,
    // Node parses every module anew in each process and each thread.
    // Line breaks stay, since it prints the whole line that threw an uncaught error.
    minify: { compress: true, mangle: true, codegen: { removeWhitespace: false } },
    codeSplitting: {
      groups: Object.entries(CHUNK_ROOTS).map(([name, paths], index) => ({
        name,
        test: (id) => [paths].flat().some((path) => id === join(source, path)),
        priority: -index,
      })),
    },
  },
});
const page = await bundlePage(source, dist);
writeFileSync(
  join(dist, 'THIRD-PARTY-LICENSES.md'),
  licensesOf([...output, ...page].flatMap((chunk) => chunk.moduleIds ?? [])).join('\n'),
);
