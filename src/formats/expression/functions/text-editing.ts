// Functions that make new text out of old, a row at a time.

import { formatType } from '../../batch/type-text.ts';
import { BIGINT, INT, STRING } from '../../batch/types.ts';
import { checkLimit } from '../../limits.ts';
import { type EagerFunction, type Family, STRINGS, takes, takesMany } from '../function.ts';
import { memoized, onScalars, rowWise } from '../row-wise.ts';

function repeat(text: string, times: number): string {
  // JavaScript's strings hold a little less than the limit.
  checkLimit('valueBytes', 2 * text.length * times);
  return text.repeat(Math.max(times, 0));
}

function pad(help: string, join: (text: string, padding: string) => string): EagerFunction {
  return {
    help,
    signature: takes([STRING, INT, STRING], STRING),
    body: rowWise((text: string, length: number, filler: string) => {
      const [characters, fillers] = [[...text], [...filler]];
      const missing = length - characters.length;
      if (length < 0 || (missing > 0 && filler === '')) return null;
      if (missing <= 0) return characters.slice(0, length).join('');
      return join(
        text,
        repeat(filler, Math.floor(missing / fillers.length)) + fillers.slice(0, missing % fillers.length).join(''),
      );
    }),
  };
}

function replace(text: string, sought: string, replacement: string): string {
  if (sought === '') return text;
  const pieces = text.split(sought);
  checkLimit('valueBytes', 2 * pieces.length * replacement.length);
  return pieces.join(replacement);
}

const charactersOf = memoized((text) => [...text]);

function translate(text: string, from: string, to: string): string {
  const [sources, targets] = [charactersOf(from), charactersOf(to)];
  const translated = (character: string): string =>
    sources.includes(character) ? (targets[sources.indexOf(character)] ?? '') : character;
  return Array.from(text, translated).join('');
}

type Piece = Uint8Array | null;

/** Hive skips a NULL argument, but spells out a NULL in an array. */
function joinWith(separator: Piece, ...values: (Piece | Piece[])[]): Piece {
  if (separator === null) return null;
  const pieces = values.flatMap((value) =>
    Array.isArray(value) ? value.map((item) => item ?? Buffer.from('null')) : value ? [value] : [],
  );
  return Buffer.concat(pieces.flatMap((piece) => [separator, piece]).slice(1));
}

function sentences(text: string, language = 'en'): string[][] {
  const locale = /^[a-z]{2,3}$/i.test(language) ? language : 'en';
  const [bySentence, byWord] = segmenters(locale);
  const wordsOf = ({ segment }: Intl.SegmentData): string[] =>
    [...byWord.segment(segment)].filter((word) => word.isWordLike).map((word) => word.segment);
  return Array.from(bySentence.segment(text), wordsOf);
}

const segmenters = memoized((locale) =>
  (['sentence', 'word'] as const).map((granularity) => new Intl.Segmenter(locale, { granularity })),
);

export const textEditing: Family = {
  concat_ws: {
    help: 'concat_ws(separator, a, b, ...) - the texts, or arrays of them, joined with the separator; skips NULL',
    signature: (args) => {
      const parameters = args.map(({ type }, index) => (index > 0 && type.kind === 'array' ? STRINGS : STRING));
      return args.length > 1 ? takes(parameters, STRING)(args) : undefined;
    },
    seesNulls: true,
    body: onScalars(joinWith),
  },
  initcap: {
    help: "initcap(text) - the text in small letters, but for each word's first",
    signature: takes([STRING], STRING),
    body: rowWise((text: string) => text.toLowerCase().replace(/(?<!\S)\S/gu, (letter) => letter.toUpperCase())),
  },
  lpad: pad(
    'lpad(text, length, filler) - the text cut, or filled at its start, to the length',
    (text, padding) => padding + text,
  ),
  rpad: pad(
    'rpad(text, length, filler) - the text cut, or filled at its end, to the length',
    (text, padding) => text + padding,
  ),
  repeat: {
    help: 'repeat(text, n) - the text n times',
    signature: takes([STRING, INT], STRING),
    body: rowWise(repeat),
  },
  space: {
    help: 'space(n) - n spaces',
    signature: takes([INT], STRING),
    body: rowWise((count: number) => repeat(' ', count)),
  },
  reverse: {
    help: 'reverse(text) - the characters in the opposite order',
    signature: takes([STRING], STRING),
    body: rowWise((text: string) => [...text].reverse().join('')),
  },
  replace: {
    help: 'replace(text, sought, replacement) - the text with every occurrence replaced',
    signature: takes([STRING, STRING, STRING], STRING),
    body: rowWise(replace),
  },
  translate: {
    help: 'translate(text, from, to) - the text with each character of from replaced by that of to, or dropped',
    signature: takes([STRING, STRING, STRING], STRING),
    body: rowWise(translate),
  },
  chr: {
    help: "chr(n) - the character whose code is n modulo 256, or '' if n is negative",
    signature: takes([BIGINT], STRING),
    body: rowWise((code: bigint) => (code < 0n ? '' : String.fromCharCode(Number(code % 256n)))),
  },
  elt: {
    help: 'elt(n, a, b, ...) - the nth of the texts, from 1',
    signature: takesMany([INT], STRING, STRING),
    seesNulls: true,
    body: onScalars((place: number | null, ...texts: Piece[]) => texts[(place ?? 0) - 1]),
  },
  quote: {
    help: 'quote(text) - the text between single quotes, with a backslash before each one in it',
    signature: takes([STRING], STRING),
    body: rowWise((text: string) => `'${text.replaceAll("'", "\\'")}'`),
  },
  sentences: {
    help: 'sentences(text[, language[, country]]) - the words of each sentence',
    signature: takes([STRING, STRING, STRING], { kind: 'array', element: STRINGS }, 1),
    body: rowWise(sentences),
  },
  uuid: {
    help: 'uuid() - a random UUID',
    signature: takes([], STRING),
    volatile: true,
    body: rowWise(() => crypto.randomUUID()),
  },
  typeof: {
    help: 'typeof(x) - the type of x, as text',
    expand: (args) =>
      args.length === 1
        ? { kind: 'literal', type: STRING, value: new TextEncoder().encode(formatType(args[0].type)) }
        : undefined,
  },
};
