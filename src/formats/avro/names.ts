// avsc takes only the ASCII names that the specification allows, while Java and Python write others, such as `größe`
// or the namespace `my-app`. Those pass through avsc in an escaped form.

const IN_TYPE_NAME = /[^\w.]|(?<=^|\.)\d|_(?=_u)/g;
const IN_FIELD_NAME = /\W|^\d|_(?=_u)/g;
const ESCAPED = /__u([\da-f]{4})/g;
const NAMING_KEYS = ['name', 'namespace', 'aliases', 'type', 'items', 'values', 'fields'];

/** A copy of a schema's JSON, or of a part of it. */
export function escapeNames(json: unknown, forbidden = IN_TYPE_NAME): unknown {
  if (typeof json === 'string') {
    return json.replace(forbidden, (unit) => `__u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`);
  }
  if (Array.isArray(json)) return json.map((item) => escapeNames(item, forbidden));
  if (typeof json !== 'object' || json === null) return json;
  const forbiddenIn = (key: string): RegExp => {
    if (key === 'fields') return IN_FIELD_NAME;
    return key === 'name' || key === 'aliases' ? forbidden : IN_TYPE_NAME;
  };
  return Object.fromEntries(
    Object.entries(json).map(([key, value]) => [
      key,
      NAMING_KEYS.includes(key) ? escapeNames(value, forbiddenIn(key)) : value,
    ]),
  );
}

export function unescapeName(name: string): string {
  return name.replace(ESCAPED, (_, hex) => String.fromCharCode(Number.parseInt(hex, 16)));
}
