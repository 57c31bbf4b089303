import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import {
  compact,
  partitionPath,
  planCompaction,
  scanChanges,
  scanSchema,
  scanTable,
  TableWrite,
} from '../../src/acid/index.ts';
import { parseSchema } from '../../src/formats/batch/type-text.ts';
import { INT, STRING } from '../../src/formats/batch/types.ts';
import { call, column, literal } from '../../src/formats/expression/build.ts';
import { formatOfTable, storedAs } from '../../src/formats/files/registry.ts';
import { localStorage } from '../../src/formats/storage/local.ts';
import { resolveStorage, storageRef } from '../../src/formats/storage/storage.ts';
import { tempFolder } from '../support/folders.ts';

export const int = (value) => literal(INT, value);
export const text = (value) => literal(STRING, new TextEncoder().encode(value));
export const byId = (rows) => rows.toSorted((a, b) => a.id - b.id);
export const numbered = (from, to, more = () => ({})) =>
  Array.from({ length: to - from }, (_, index) => ({ id: from + index, ...more(from + index) }));

export function layoutOf(columns, { partitionBy, buckets, format = 'orc', properties = {}, ...rest } = {}) {
  const schema = parseSchema(columns);
  return {
    storage: storageRef(localStorage()),
    path: rest.path ?? tempFolder(),
    kind: 'full-acid',
    schema,
    partitionKeys: partitionBy ? parseSchema(partitionBy).fields : [],
    bucketing: buckets && { columns: ['id'], count: buckets, version: 2 },
    format: formatOfTable(storedAs(format), schema, properties),
    ...rest,
  };
}

/** A table with the least that a catalog does: it counts write ids, publishes directories and keeps the records. */
export class TestTable {
  files = [];
  commits = [];
  lastWriteId = 0;
  lastTxnId = 100;

  constructor(columns, options) {
    this.layout = layoutOf(columns, options);
  }

  get snapshot() {
    return { layout: this.layout, files: this.files };
  }

  get writeIds() {
    return { highWatermark: this.lastWriteId, open: [], aborted: [] };
  }

  column(name) {
    return column(name, scanSchema(this.layout).fields.find((field) => field.name === name).type);
  }

  /** `name operator value`, for an INT value. */
  where(name, operator, value) {
    return call(operator, [this.column(name), int(value)]);
  }

  /** What lies on disk in a partition, hidden names too. */
  list(...parts) {
    return readdirSync(join(this.layout.path, ...parts)).sort();
  }

  scan(options, snapshot = this.snapshot) {
    return scanTable(this.layout, async () => snapshot, options);
  }

  async rows(options, snapshot) {
    return byId(await this.scan(options, snapshot).toArray());
  }

  begin(options) {
    return Object.assign(new TableWrite(this.layout, ++this.lastWriteId, options), { id: this.lastWriteId });
  }

  async commit(write) {
    const { files, overwritten, updateMarks } = await write.finish();
    const before = this.snapshot;
    const published = await this.publish(files);
    this.files = [...this.files.filter((file) => !overwritten.includes(file.partition)), ...published];
    this.commits.push({ writeId: write.id, before, after: this.snapshot, updateMarks });
    return published;
  }

  /** Runs statements in one transaction. */
  async transact(statements, options) {
    const write = this.begin(options);
    const result = await statements(write, this.snapshot);
    await this.commit(write);
    return result;
  }

  insert(rows, options) {
    return this.transact((write) => write.insert(rows, options));
  }

  update(set, where) {
    return this.transact((write, snapshot) => write.update(snapshot, { set, where }));
  }

  delete(where) {
    return this.transact((write, snapshot) => write.delete(snapshot, { where }));
  }

  /** Compacts every partition, as asked or else as the policy says. Gives the new files. */
  async compact(kind, { writeIds = this.writeIds, properties, ...options } = {}) {
    const written = [];
    for (const partition of new Set(this.files.map((file) => file.partition))) {
      const plan = planCompaction(
        this.files.filter((file) => file.partition === partition),
        { writeIds, kind, properties },
      );
      if (!plan) continue;
      const inputs = { layout: this.layout, files: plan.files, writeIds };
      const files = await this.publish(await compact(inputs, { ...options, kind: plan.kind, txnId: ++this.lastTxnId }));
      this.files = [...this.files.filter((file) => !plan.files.includes(file)), ...files];
      written.push(...files);
    }
    return written;
  }

  changes(commit = this.commits.at(-1)) {
    return scanChanges(this.layout, async () => ({ changes: [commit] })).toArray();
  }

  async publish(files) {
    const storage = await resolveStorage(this.layout.storage);
    const staged = new Map(
      files.filter((file) => file.stagedAs).map((file) => [`${file.partition}/${file.stagedAs}`, file]),
    );
    for (const { partition, stagedAs, directory } of staged.values()) {
      const folder = partitionPath(this.layout, partition);
      await storage.rename(`${folder}/${stagedAs}`, `${folder}/${directory}`);
    }
    return files.map(({ stagedAs: _, ...file }) => file);
  }
}

/** The local storage with its calls logged as `[call, path]`. `fail` may throw in place of a call. */
export function watchedStorage(fail = () => {}) {
  const local = localStorage();
  const calls = [];
  const counts = { open: 0, mostOpen: 0, bytesRead: 0 };
  const note = (name, path) => {
    calls.push([name, path]);
    fail(name, path);
  };
  const opened = () => {
    let isOpen = true;
    counts.mostOpen = Math.max(counts.mostOpen, ++counts.open);
    return () => {
      counts.open -= Number(isOpen);
      isOpen = false;
    };
  };
  const storage = {
    async open(path) {
      note('open', path);
      const file = await local.open(path);
      const closed = opened();
      const read = (offset, length, arena) => {
        counts.bytesRead += length;
        return file.read(offset, length, arena);
      };
      return { ...file, read, close: () => file.close().finally(closed) };
    },
    async create(path) {
      note('create', path);
      const file = await local.create(path);
      const closed = opened();
      return {
        name: path,
        write: async (chunks) => note('write', path) ?? file.write(chunks),
        close: async (options) => note(options?.sync ? 'sync' : 'close', path) ?? file.close(options).finally(closed),
        abort: () => file.abort().finally(closed),
      };
    },
  };
  for (const name of ['stat', 'list', 'makeDirectory', 'rename', 'remove', 'syncDirectory']) {
    storage[name] = async (path, to) => note(name, path) ?? local[name](path, to);
  }
  const pathsOf = (wanted) => calls.filter(([name]) => name === wanted).map(([, path]) => path);
  return { storage, calls, counts, pathsOf };
}
