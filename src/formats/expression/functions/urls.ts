import { STRING } from '../../batch/types.ts';
import { type Family, takes } from '../function.ts';
import { rowWise } from '../row-wise.ts';

/** The protocols that Java knows. `URL` would not do here, since it rewrites what it parses. */
const SYNTAX = /^(https?|ftp|file|jar|mailto):(?:\/\/([^/?#]*))?([^?#]*)(?:\?([^#]*))?(?:#([\s\S]*))?$/i;
const AUTHORITY = /^(?:([^@]*)@)?(\[[^\]]*\]|[^:]*)(?::\d*)?$/;

function parameter(query: string | undefined, key: string): string | undefined {
  return query
    ?.split('&')
    .find((pair) => pair.startsWith(`${key}=`))
    ?.slice(key.length + 1);
}

function urlPart(url: string, part: string, key?: string): string | undefined {
  const [, protocol, authority, path, query, ref] = SYNTAX.exec(url.trim()) ?? [];
  const [, userInfo, host] = AUTHORITY.exec(authority ?? '') ?? [];
  if (protocol === undefined || host === undefined) return undefined;
  if (key !== undefined) return part === 'QUERY' ? parameter(query, key) : undefined;
  const parts: Record<string, string | undefined> = {
    PROTOCOL: protocol.toLowerCase(),
    AUTHORITY: authority,
    USERINFO: userInfo,
    HOST: host,
    PATH: path,
    QUERY: query,
    FILE: query === undefined ? path : `${path}?${query}`,
    REF: ref,
  };
  return Object.hasOwn(parts, part) ? parts[part] : undefined;
}

export const urls: Family = {
  parse_url: {
    help: 'parse_url(url, part[, key]) - its PROTOCOL, AUTHORITY, USERINFO, HOST, PATH, FILE, REF or QUERY',
    signature: takes([STRING, STRING, STRING], STRING, 2),
    body: rowWise(urlPart),
  },
};
