// Failures that point at a place in a statement.

import { type ErrorCode, errorAt, SkepError, toSkepError } from '../formats/errors.ts';

/** A place in a script. Both count from 1. */
export interface Position {
  readonly line: number;
  readonly column: number;
}

/** Something that was written at an offset in a statement's text. */
export interface Placed {
  readonly at: number;
}

export const FIRST_POSITION: Position = { line: 1, column: 1 };

const offsets = new WeakMap<SkepError, number>();

/** Remembers where `error` arose, unless that is known more exactly already. */
export function placeError(error: unknown, { at }: Placed): SkepError {
  const known = toSkepError(error);
  if (!offsets.has(known)) offsets.set(known, at);
  return known;
}

export function failure(code: ErrorCode, message: string, place: Placed): SkepError {
  return placeError(new SkepError(code, message), place);
}

export function invalid(message: string, place: Placed): SkepError {
  return failure('INVALID_QUERY', message, place);
}

export function unsupported(feature: string, place: Placed): SkepError {
  return failure('UNSUPPORTED', `${feature} is not supported`, place);
}

/** Runs `work`, and blames `place` if it fails. */
export function placing<T>(place: Placed, work: () => T): T {
  try {
    return work();
  } catch (error) {
    throw placeError(error, place);
  }
}

/** The position just after `text`, which begins at `start`. */
export function positionAfter(text: string, start: Position): Position {
  const lines = text.split('\n');
  const lastLength = lines[lines.length - 1].length;
  return { line: start.line + lines.length - 1, column: lastLength + (lines.length === 1 ? start.column : 1) };
}

/** Puts the line and column in front of the message. A failure with no place of its own gets the statement's. */
export function locateError(error: unknown, text: string, start: Position = FIRST_POSITION): SkepError {
  const known = toSkepError(error);
  const { line, column } = positionAfter(text.slice(0, offsets.get(known) ?? 0), start);
  return errorAt(`line ${line}, column ${column}`, known);
}
