// `--config`: the settings in a hive-site.xml.

import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { DOMParser, type Element, onErrorStopParsing } from '@xmldom/xmldom';
import { errorAt } from '../formats/errors.ts';
import { fileSystemError } from '../formats/storage/local.ts';
import { say } from './terminal.ts';

function settingsIn(xml: string): Record<string, string> {
  const document = new DOMParser({ onError: onErrorStopParsing }).parseFromString(xml, 'text/xml');
  const textOf = (property: Element, tag: string): string =>
    property.getElementsByTagName(tag)[0]?.textContent?.trim() ?? '';
  const properties = Array.from(document.getElementsByTagName('property'));
  return Object.fromEntries(properties.map((property) => [textOf(property, 'name'), textOf(property, 'value')]));
}

export async function readHiveSite(folder: string): Promise<Record<string, string>> {
  const path = join(folder, 'hive-site.xml');
  const xml = await readFile(path, 'utf8').catch((error) => Promise.reject(fileSystemError(path, error)));
  try {
    const settings = settingsIn(xml);
    if (settings['hive.metastore.uris'])
      say("skep: hive.metastore.uris has no effect; skep uses the warehouse's catalog");
    return settings;
  } catch (error) {
    throw errorAt(path, error, 'INVALID_ARGUMENT');
  }
}
