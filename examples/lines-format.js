// A toy format: the schema on the first line, and then each row as a line of JSON.

import { Batch, batchFromRows, formatSchema, parseSchema } from 'skep';

async function readLines(file) {
  const text = Buffer.from(await file.read(0, file.size)).toString();
  return text.split('\n').slice(0, -1);
}

export const linesFormat = {
  async open(file) {
    const [header] = await readLines(file);
    return {
      schema: parseSchema(header),
      plan: async () => [{ bytes: file.size }],
      describe: async () => ({ details: {} }),
    };
  },

  async *readPart(file, _part, { schema }) {
    const [header, ...lines] = await readLines(file);
    const all = batchFromRows(lines.map(JSON.parse), header);
    const wanted = schema.fields.map(({ name }) => all.column(name));
    yield new Batch(schema, wanted, { numRows: all.numRows });
  },

  async createWriter(output, { schema }) {
    const writeLines = (lines) => output.write(lines.map((line) => Buffer.from(`${line}\n`)));
    await writeLines([formatSchema(schema)]);
    return {
      write: (batch) => writeLines(batch.toRows().map((row) => JSON.stringify(row))),
      bufferedBytes: 0,
      async flush() {},
      async finish() {},
      async abort() {},
    };
  },
};
