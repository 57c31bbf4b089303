import { setImmediate as nextTurn } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { Outbox, weightOf } from '../../../src/formats/workers/outbox.ts';

const item = (value) => ({ parcel: { value, slabSizes: [8 << 20] }, transfer: [] });
const WEIGHT = weightOf(item(0).parcel);
const isSettled = (promise) => Promise.race([promise.then(() => true), nextTurn(false)]);

function filled(count) {
  const sent = [];
  const outbox = new Outbox(({ parcel }) => sent.push(parcel.value));
  for (let index = 0; index < count; index++) outbox.add(item(index));
  return { outbox, sent };
}

test('one item is sent until the consumer comes, and then a few at a time, in order', async () => {
  const { outbox, sent } = filled(6);
  expect(sent).toEqual([0]);
  outbox.acknowledge(WEIGHT);
  expect(sent).toEqual([0, 1, 2, 3]);
  const drained = outbox.drained();
  expect(await isSettled(drained)).toBe(false);
  outbox.acknowledge(2 * WEIGHT);
  expect([sent, await isSettled(drained)]).toEqual([[0, 1, 2, 3, 4, 5], true]);
});

test.each([
  ['the consumer takes an item', (outbox) => outbox.acknowledge(WEIGHT)],
  ['it is cancelled', (outbox) => outbox.cancel()],
])('a stream that is far ahead waits until %s', async (_, free) => {
  const { outbox } = filled(7);
  const room = outbox.room();
  expect(await isSettled(room)).toBe(false);
  free(outbox);
  expect(await isSettled(room)).toBe(true);
});
