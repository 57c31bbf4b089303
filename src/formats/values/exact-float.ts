// Correct rounding for the rare numbers that the kernel leaves undecided.

const PAST_LARGEST_FLOAT = 2 ** 128;
/** Every float, and every tie between two, is a whole number once multiplied by 2 to this power. */
const TIE_SCALE = 150;
/** No tie has this many significant digits, so those that follow matter only as being zero or not. */
const DECIDING_DIGITS = 200;

/** Positive if the text's magnitude is above `tie`, negative if below. */
function compareWithTie(text: string, tie: number): number {
  const [, whole, fraction, exponent = '0'] = /(\d*)\.?(\d*)(?:e([-+]?\d+))?/i.exec(text.replace(/^[-+]/, '')) ?? [];
  const digits = (whole + fraction).replace(/^0+/, '');
  const kept = digits.slice(0, DECIDING_DIGITS);
  const power = Number(exponent) - fraction.length + digits.length - kept.length;
  const scaledText = (BigInt(kept) * 10n ** BigInt(Math.max(power, 0))) << BigInt(TIE_SCALE);
  const scaledTie = BigInt(tie * 2 ** TIE_SCALE) * 10n ** BigInt(Math.max(-power, 0));
  return scaledText === scaledTie ? Number(/[1-9]/.test(digits.slice(kept.length))) : Number(scaledText - scaledTie);
}

/** Rounding twice is wrong only when the double falls exactly between two floats. */
function nearestFloat(text: string, double: number): number {
  const magnitude = Math.abs(double);
  const even = Math.min(Math.fround(magnitude), PAST_LARGEST_FLOAT);
  const other = 2 * magnitude - even;
  if (magnitude >= PAST_LARGEST_FLOAT || other === even || Math.fround(other) !== other) return Math.fround(double);
  const isOtherNearer = Math.sign(compareWithTie(text, magnitude)) === Math.sign(other - even);
  return Math.sign(double) * Math.fround(isOtherNearer ? other : even);
}

/** The value nearest to a well-formed number, which may have blanks around it and Java's suffix after it. */
export function parseExactly(text: string, kind: 'float' | 'double'): number {
  const numeral = text.slice(text.search(/[-+.\d]/));
  const double = Number.parseFloat(numeral);
  return kind === 'double' ? double : nearestFloat(numeral, double);
}
