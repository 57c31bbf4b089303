import type { Arena } from '../batch/arena.ts';
import { clearBit, filledBitmap, isValid } from '../batch/bitmap.ts';
import type { BytesColumn } from '../batch/column.ts';
import { isBytes } from '../batch/types.ts';
import { portableText } from '../json/print.ts';
import { encoderWithCharsets } from '../serde/charset.ts';
import { asciiCharacter } from '../serde/properties.ts';
import type { RecordEncoder, SerDe, SerDeOptions } from '../serde/serde.ts';
import { joinColumns, quoteCsv, separated } from '../values/compose.ts';
import { type CsvOptions, NULL_TEXT } from './options.ts';

/** Readers leave out a blank row, so in a row of NULLs one field gets `filler`, which reads as NULL too. */
function markNullRows(texts: readonly BytesColumn[], column: number, filler: string, arena: Arena): BytesColumn {
  const text = texts[column];
  if (texts.some(({ validity }) => validity === null)) return text;
  const validity = filledBitmap(text.length, true, arena);
  for (let row = 0; row < text.length; row++) {
    if (!texts.some((other) => isValid(other.validity, row))) clearBit(validity, row);
  }
  return joinColumns(
    [{ text: { ...text, validity } }],
    { nullText: filler },
    { length: text.length, validity: null },
    arena,
  );
}

function createEncoder(options: CsvOptions & SerDeOptions): RecordEncoder {
  const { delimiter = ',', nullText, schema } = options;
  const delimiterByte = asciiCharacter('delimiter', delimiter);
  const marker = Buffer.from(nullText ?? NULL_TEXT);
  // Other programs take an empty string for NULL in any column but one of text.
  const typedColumn = schema.fields.findIndex(({ type }) => !isBytes(type));
  const filled = Math.max(typedColumn, 0);
  return {
    encode({ columns, numRows }, arena) {
      const texts = columns.map((column) => quoteCsv(portableText(column, arena), delimiterByte, marker, arena));
      if (!nullText && texts.length > 0)
        texts[filled] = markNullRows(texts, filled, typedColumn < 0 ? NULL_TEXT : '""', arena);
      return joinColumns(separated(texts, delimiter), { nullText }, { length: numRows, validity: null }, arena);
    },
  };
}

/** Lets the text writer write CSV. Reading needs the file's layout, so it does not go through a SerDe. */
export const csvEncoding: Pick<SerDe<CsvOptions & SerDeOptions>, 'createEncoder'> = {
  createEncoder: encoderWithCharsets(createEncoder),
};
