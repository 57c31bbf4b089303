// HiveQL's strings and names, to and from their quoted forms.

const ESCAPE = /\\(u[0-9a-fA-F]{4}|[01][0-7]{2}|[\s\S])/g;
// `\%` and `\_` keep their backslash, for LIKE to see.
const ESCAPED = new Map(
  Object.entries({ 0: '\0', b: '\b', n: '\n', r: '\r', t: '\t', Z: '\x1a', '%': '\\%', _: '\\_' }),
);

export function unquoteString(quoted: string): string {
  return quoted.slice(1, -1).replace(ESCAPE, (_, code: string) => {
    if (code.length === 1) return ESCAPED.get(code) ?? code;
    return String.fromCharCode(code[0] === 'u' ? Number.parseInt(code.slice(1), 16) : Number.parseInt(code, 8));
  });
}

export function quoteString(text: string): string {
  const escaped = text.replace(/['\\]|[^ -\uffff]/g, (character) =>
    character < ' ' ? `\\${character.charCodeAt(0).toString(8).padStart(3, '0')}` : `\\${character}`,
  );
  return `'${escaped}'`;
}

export function unquoteName(image: string): string {
  return image.startsWith('`') ? image.slice(1, -1).replaceAll('``', '`') : image;
}

export function quoteName(name: string): string {
  return `\`${name.replaceAll('`', '``')}\``;
}
