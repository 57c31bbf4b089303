// Results as a Markdown table. A ratio is the fastest rival's time over skep's, so higher is better.

const MiB = 1 << 20;

const digits = (number) => Number(number.toPrecision(number >= 0.1 ? 3 : 2));

export const HEADER = `| Work | skep, s | Fastest rival, s | Ratio | Target | Met | Notes |
| --- | --: | --- | --: | --: | --- | --- |`;

export function tableRow({ name, ours, rivals, target }) {
  const [fastest] = rivals.filter((result) => !result.missing).sort((a, b) => a.seconds - b.seconds);
  const ratio = fastest && fastest.seconds / ours.seconds;
  const notes = [
    ours.peakBytes && `${Math.round(ours.peakBytes / MiB)} MiB`,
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
