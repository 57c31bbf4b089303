import { expect, test } from 'vitest';
import { dayToProleptic } from '../../../src/formats/time/calendar.ts';
import { timeZone } from '../../../src/formats/time/zone.ts';

const secondsOf = (iso) => Date.parse(iso) / 1000;

test.each([
  [-141_427, '1582-10-15'],
  [-141_428, '1582-10-04'],
  [-171_595, '1500-03-01'],
  [-171_596, '1500-03-01'],
  [-171_597, '1500-02-28'],
  [-719_164, '0001-01-01'],
])('the hybrid day %i is %s', (day, date) => {
  expect(dayToProleptic(day) * 86_400).toBe(secondsOf(date));
});

test.each([
  ['US/Pacific', '2021-03-14T09:59:59Z', -8],
  ['US/Pacific', '2021-03-14T10:00:00Z', -7],
  ['PST', '9999-07-01T00:00:00Z', -7],
  ['Australia/Lord_Howe', '2021-07-01T00:00:00Z', 10.5],
  ['GMT+05:30', '1800-01-01T00:00:00Z', 5.5],
  ['Etc/GMT+5', '2000-01-01T00:00:00Z', -5],
  ['EST', '1901-01-01T00:00:00Z', -5],
])('%s at %s is %d hours from UTC', (name, moment, hours) => {
  expect(timeZone(name, 'tzdb').offsetAt(secondsOf(moment))).toBe(hours * 3600);
});

test("Java gives a zone today's standard offset until 1900", () => {
  const offsets = (moment) =>
    ['tzdb', 'java'].map((rules) => timeZone('Europe/Paris', rules).offsetAt(secondsOf(moment)));
  expect(offsets('1899-12-31T23:59:59Z')).toEqual([561, 3600]);
  expect(offsets('1900-01-01T00:00:00Z')).toEqual([561, 561]);
});
