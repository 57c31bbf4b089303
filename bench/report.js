// Results as a Markdown table. A ratio is the fastest rival's time over skep's, so higher is better.

const MiB = 1 << 20;

export const digits = (number) => Number(number.toPrecision(number >= 0.1 ? 3 : 2));

export const mebibytes = (bytes) => Math.round(bytes / MiB);

export const HEADER = `| Work | skep, s | Fastest rival, s | Ratio | Target | Met | Notes |
| --- | --: | --- | --: | --: | --- | --- |`;

export function tableRow({ name, ours, rivals, target }) {
  const [fastest] = rivals.filter((result) => !result.missing).sort((a, b) => a.seconds - b.seconds);
  const ratio = fastest && fastest.seconds / ours.seconds;
  const notes = [
    ours.peakBytes && `${mebibytes(ours.peakBytes)} MiB`,
    ours.bytes && fastest?.bytes && `size ${Math.round((100 * ours.bytes) / fastest.bytes)}%`,
    ...rivals.map((result) => result.missing && `${result.missing} is missing`),
  ];
  const cells = [
    name,
    digits(ours.seconds),
    fastest ? `${fastest.rival} ${digits(fastest.seconds)}` : 'none',
    fastest ? digits(ratio) : '',
    digits(target),
    fastest ? (ratio >= target ? 'yes' : '**no**') : '',
    notes.filter(Boolean).join(', '),
  ];
  return `| ${cells.join(' | ')} |`;
}

/** The rows of a table that `tableRow` made, less those without a rival. */
export function parseRows(markdown) {
  const rows = markdown.split('\n').map((line) => line.split('|').map((cell) => cell.trim()));
  return rows
    .map(([, name, , rival, ratio, target]) => ({
      name,
      rival: rival?.replace(/ \S+$/, ''),
      ratio: +ratio,
      target: +target,
    }))
    .filter(({ ratio }) => ratio > 0);
}

/** Holds each step to level with the rival's of the same name, or else of the name before the comma. */
export function stepByStep(label, steps, theirs) {
  const named = (step) => theirs.filter((result) => result.missing || result.step === step);
  return steps.map((ours) => {
    const rivals = named(ours.step).length > 0 ? named(ours.step) : named(ours.step.split(',')[0]);
    return { name: `${label}: ${ours.step}`, ours, rivals, target: 1 };
  });
}
