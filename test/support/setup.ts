import fc from 'fast-check';

// SEED picks other cases for every property test; without it a run is repeatable.
fc.configureGlobal({ seed: Number(process.env.SEED ?? 20270102) });
