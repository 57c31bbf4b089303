// What must be known about the program that wrote a file in order to read it right.

import { asBuffer } from '../../batch/column.ts';
import { type DataType, INSTANT } from '../../batch/types.ts';
import type { ZoneRules } from '../../time/zone.ts';
import { type FileMetadata, KEYS } from '../metadata.ts';
import type { LeafType } from './leaf-type.ts';

export interface TimeRules {
  /** Days before 1582-10-15 were counted in the Julian calendar. */
  readonly isHybridCalendar?: boolean;
  /** The zone in which Spark changed the calendar of moments, which also moves those before 1900. */
  readonly calendarZone?: string;
  /** Wall-clock times were moved to UTC from this zone. */
  readonly zone?: { readonly name: string; readonly rules: ZoneRules };
  /** Where it differs from what the schema says. */
  readonly type?: DataType;
}

/** What parquet-mr before 1.2.9 may have left out of a chunk's length: the header of its dictionary page. */
const UNCOUNTED_HEADER_BYTES = 100;

function isBefore(version: string, limit: string): boolean {
  const parts = version.split('.');
  const differences = limit.split('.').map((part, index) => (Number.parseInt(parts[index], 10) || 0) - Number(part));
  return (differences.find((difference) => difference !== 0) ?? 0) < 0;
}

export class Writer {
  readonly #footer: FileMetadata;
  readonly #fallbackZone: string | undefined;
  /** Empty if parquet-mr gave no version, and undefined for other writers. */
  readonly #javaVersion: string | undefined;
  readonly keyValues: ReadonlyMap<string, Uint8Array>;

  constructor(footer: FileMetadata, fallbackZone: string | undefined) {
    this.#footer = footer;
    this.#fallbackZone = fallbackZone;
    const java = /^parquet-mr(?: version ([\d.]+)|$)/.exec(footer.createdBy ?? '');
    this.#javaVersion = java ? (java[1] ?? '') : undefined;
    this.keyValues = new Map(footer.keyValues?.map(({ key, value }) => [key, value ?? new Uint8Array()]));
  }

  /** How far a column chunk may reach past its stated end. */
  get uncountedChunkBytes(): number {
    return this.#isJavaBefore('1.2.9') ? UNCOUNTED_HEADER_BYTES : 0;
  }

  /** Early parquet-mr overwrote the bounds of byte arrays, and parquet-cpp 1 misordered those of decimals. */
  hasBadBounds({ physical, meaning }: LeafType): boolean {
    if (meaning === 'big-endian' && this.#footer.createdBy?.startsWith('parquet-cpp version 1.')) return true;
    return physical.endsWith('BYTE_ARRAY') && this.#isJavaBefore('1.8');
  }

  timeRules({ type, meaning }: LeafType, leafIndex: number): TimeRules {
    if (meaning === 'int96') return this.#int96Rules(leafIndex);
    if (type.kind === 'date') return { isHybridCalendar: this.#hasSparkJulianDays() || this.#hasHiveJulianDates() };
    // Spark's timestamps without a zone came after its change of calendar, and never use the old one.
    return type.kind === 'instant' && this.#hasSparkJulianDays() ? this.#oldSparkRules() : {};
  }

  #int96Rules(leafIndex: number): TimeRules {
    if (this.#text(KEYS.int96Instants)?.split(',').includes(String(leafIndex))) return { type: INSTANT };
    if (this.#isOldSpark('legacyINT96', '3.1')) return this.#oldSparkRules();
    const isHybridCalendar = this.#isHive();
    const name = this.#text(KEYS.timeZone) ?? this.#fallbackZone;
    const isLegacy = this.#text(KEYS.legacyZoneRules) ?? String(!this.keyValues.has(KEYS.timeZone));
    return { isHybridCalendar, zone: name ? { name, rules: isLegacy === 'true' ? 'java' : 'tzdb' } : undefined };
  }

  #oldSparkRules(): TimeRules {
    return { isHybridCalendar: true, calendarZone: this.#text('org.apache.spark.timeZone') };
  }

  #hasSparkJulianDays(): boolean {
    return this.#isOldSpark('legacyDateTime', '3.0');
  }

  /** Hive 4 says. Hive 2 left no keys and counted Julian days; Hive 3.1 left only the zone, and did not. */
  #hasHiveJulianDates(): boolean {
    const isProleptic = this.#text(KEYS.prolepticDates);
    return isProleptic === undefined ? this.#isHive() && !this.keyValues.has(KEYS.timeZone) : isProleptic === 'false';
  }

  #isHive(): boolean {
    return this.#javaVersion !== undefined && this.#footer.schema[0].name === 'hive_schema';
  }

  #isJavaBefore(limit: string): boolean {
    return this.#javaVersion !== undefined && isBefore(this.#javaVersion, limit);
  }

  #isOldSpark(marker: string, firstProlepticVersion: string): boolean {
    const version = this.#text(KEYS.sparkVersion);
    if (version === undefined) return false;
    return isBefore(version, firstProlepticVersion) || this.keyValues.has(`org.apache.spark.${marker}`);
  }

  #text(key: string): string | undefined {
    const value = this.keyValues.get(key);
    return value && asBuffer(value).toString();
  }
}
