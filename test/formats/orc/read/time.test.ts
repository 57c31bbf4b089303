import { afterEach, expect, test, vi } from 'vitest';
import { Calendar, WriterId } from '../../../../src/formats/orc/constants.ts';
import { orcFile, signed, unsigned, valuesOf } from './files.ts';

const secondsOf = (iso) => Date.parse(iso) / 1000;
const UTC_EPOCH = '2015-01-01T00:00Z';
const PACIFIC_EPOCH = '2015-01-01T08:00Z';
const PROLEPTIC = { calendar: Calendar.PROLEPTIC_GREGORIAN };

async function timestamp(stored, nanos, { epoch = UTC_EPOCH, type = 'timestamp', ...file } = {}) {
  const streams = {
    DATA: signed([secondsOf(stored) - secondsOf(epoch)]),
    SECONDARY: unsigned([BigInt.asUintN(64, BigInt(nanos) * 8n)]),
  };
  return (await valuesOf(orcFile(type, 1, streams, { footer: PROLEPTIC, ...file })))[0];
}

afterEach(() => vi.unstubAllEnvs());

test.each([
  ['1969-01-01T00:00:05Z', 999_999, '1969-01-01 00:00:05.000999999'],
  ['1969-01-01T00:00:05Z', 1_000_000, '1969-01-01 00:00:04.001'],
  // What Java stores for 1969-12-31 23:59:59.5.
  ['1970-01-01T00:00:00Z', 500_000_000, '1970-01-01 00:00:00.5'],
  ['1970-01-01T00:00:00Z', -500_000_000, '1969-12-31 23:59:59.5'],
  ['0001-01-01T00:00:00Z', 0, '0001-01-01 00:00:00'],
  ['9999-12-31T23:59:59Z', 999_999_999, '9999-12-31 23:59:59.999999999'],
])('the second %s with %i nanoseconds', async (stored, nanos, expected) => {
  expect(await timestamp(stored, nanos)).toBe(expected);
});

test('fractions drop their trailing zeros, and run apart from the seconds', async () => {
  const streams = { DATA: Buffer.of(0, 1, 0), SECONDARY: unsigned([0x0a, 0x0c, 0x0f]) };
  expect(await valuesOf(orcFile('timestamp', 3, streams))).toEqual([
    '2015-01-01 00:00:00.000001',
    '2015-01-01 00:00:01.0001',
    '2015-01-01 00:00:02.1',
  ]);
});

test('the second is corrected before the offset is looked up', async () => {
  const options = { zone: 'US/Pacific', epoch: PACIFIC_EPOCH };
  expect(await timestamp('1969-04-27T10:00:00Z', 500_000_000, options)).toBe('1969-04-27 01:59:59.5');
});

test("before 1900 the writer's own idea of its zone holds", async () => {
  const options = { zone: 'America/Los_Angeles', epoch: PACIFIC_EPOCH };
  expect(await timestamp('1850-06-01T12:00:00Z', 0, options)).toBe('1850-06-01 04:00:00');
  const cpp = { ...options, footer: { writer: WriterId.CPP } };
  expect(await timestamp('1850-06-01T12:00:00Z', 0, cpp)).toBe('1850-06-01 04:07:02');
});

test("a stripe with no zone is read in the machine's", async () => {
  vi.stubEnv('TZ', 'America/Los_Angeles');
  expect(await timestamp('2020-07-01T12:00:00Z', 0, { zone: '', epoch: PACIFIC_EPOCH })).toBe('2020-07-01 05:00:00');
});

test('an instant ignores the zone, and an unknown zone is refused', async () => {
  const instant = { type: 'timestamp with local time zone', zone: 'Mars/Olympus' };
  expect(await timestamp('2020-07-01T12:00:00Z', 0, instant)).toMatch(/^2020-07-01.12:00:00/);
  await expect(timestamp(UTC_EPOCH, 0, { zone: 'Mars/Olympus' })).rejects.toMatchObject({ code: 'UNSUPPORTED' });
});

test.each([
  [{ calendar: Calendar.JULIAN_GREGORIAN }, { calendar: 'proleptic' }, '1582-10-04'],
  [PROLEPTIC, {}, '1582-10-14'],
  [{}, {}, '1582-10-04'],
  [{ writer: WriterId.CPP }, {}, '1582-10-14'],
  [{}, { calendar: 'proleptic' }, '1582-10-14'],
  [{}, { properties: { 'orc.proleptic.gregorian.default': 'true' } }, '1582-10-14'],
])('the calendar of a file with %j, opened with %j', async (footer, options, expected) => {
  expect(await valuesOf(orcFile('date', 1, { DATA: signed([-141_428]) }, { footer }), options)).toEqual([expected]);
});

test('timestamps follow the calendar too', async () => {
  expect(await timestamp('1582-10-14T10:00:00Z', 0, { footer: {} })).toBe('1582-10-04 10:00:00');
});
