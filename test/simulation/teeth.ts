// Gives skep each of Hive's faults in turn, and fails unless the simulation catches them all.

import { CompiledCopy } from './compiled-copy.ts';
import { HIVE_FAULTS } from './hive-faults.ts';

const MOST_SEEDS = 5000;

const copy = new CompiledCopy();
try {
  for (const fault of HIVE_FAULTS) {
    const [failure] = copy.withFault(fault, () => copy.simulate(1, MOST_SEEDS, '--bail')).failures;
    const isCaught = failure && fault.finding.test(failure.message) && copy.simulate(failure.seed, 1).passed === 1;
    console.log(`${isCaught ? 'caught' : 'MISSED'}  ${fault.name}`);
    if (failure) console.log(`        seed ${failure.seed}: ${failure.message}`);
    if (!isCaught) process.exitCode = 1;
  }
} finally {
  copy.remove();
}
