export const domain = {
  parameters: ['STRING'],
  returns: 'STRING',
  help: 'domain(email): what follows the @',
  evaluate: (email) => email?.split('@')[1] ?? null,
};

export const product = {
  parameters: ['DOUBLE'],
  returns: 'DOUBLE',
  aggregate: (values) => values.reduce((result, value) => result * value, 1),
};

export const letters = {
  parameters: ['STRING'],
  returns: 'letter STRING, place INT',
  *rows(text) {
    for (const [place, letter] of Array.from(text ?? '').entries()) yield { letter, place };
  },
};

export const broken = {
  returns: 'INT',
  evaluate() {
    throw new Error('no honey');
  },
};
