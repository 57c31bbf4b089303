import { placeError } from '../errors.ts';
import { refuseInTransaction, resolvePath } from './clauses.ts';
import type { Handlers } from './run.ts';

export const DATABASES: Handlers<'use' | 'createDatabase' | 'alterDatabase' | 'dropDatabase'> = {
  async use(run, statement) {
    const { name } = await run.warehouse
      .describeDatabase(statement.database)
      .catch((error) => Promise.reject(placeError(error, statement)));
    run.session.database = name;
  },

  async createDatabase(run, statement) {
    refuseInTransaction(run, 'CREATE DATABASE', statement);
    const { name, ifNotExists, comment, location, properties } = statement;
    await run.warehouse.createDatabase(name, {
      ifNotExists,
      comment,
      properties,
      location: location && resolvePath(run, location),
    });
  },

  async alterDatabase(run, statement) {
    refuseInTransaction(run, 'ALTER DATABASE', statement);
    const { name, properties, location } = statement;
    await run.warehouse.alterDatabase(name, { properties, location: location && resolvePath(run, location) });
  },

  async dropDatabase(run, statement) {
    refuseInTransaction(run, 'DROP DATABASE', statement);
    await run.warehouse.dropDatabase(statement.name, { ifExists: statement.ifExists, cascade: statement.cascade });
  },
};
