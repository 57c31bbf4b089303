/** Tells JSON from CSV by the first bytes of a file that has no telling name, given one character a byte. */
export function sniffFormat(head: string): 'json' | 'jsonl' | 'csv' {
  const text = head.replace(/^\xef\xbb\xbf/, '');
  if (/^\s*\[\s*([{\]]|$)/.test(text)) return 'json';
  return /^\s*\{\s*(["}]|$)/.test(text) ? 'jsonl' : 'csv';
}
