// JSON that also carries what scalars need: bigints, bytes, and numbers that are not finite.

const TAG = '\0';

function encode(this: Record<string, unknown>, key: string, json: unknown): unknown {
  const value = this[key];
  if (typeof value === 'bigint') return { [TAG]: ['bigint', String(value)] };
  if (value instanceof Uint8Array) return { [TAG]: ['bytes', Buffer.from(value).toString('base64')] };
  return typeof value === 'number' && !Number.isFinite(value) ? { [TAG]: ['number', String(value)] } : json;
}

function decode(_key: string, value: Record<string, unknown> | null): unknown {
  const tagged = value?.[TAG];
  if (!Array.isArray(tagged)) return value;
  const [kind, text] = tagged;
  if (kind === 'bytes') return new Uint8Array(Buffer.from(text, 'base64'));
  return kind === 'bigint' ? BigInt(text) : Number(text);
}

export function toJson(value: unknown): string {
  return JSON.stringify(value, encode);
}

export function fromJson<Value>(text: string): Value {
  return JSON.parse(text, text.includes('\\u0000') ? decode : undefined);
}
