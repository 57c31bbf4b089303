import { checkArgument } from './api/arguments.ts';
import type { TableName, TableOptions } from './api/definitions.ts';
import type { Table } from './api/table.ts';
import type { Scope, Transaction, Warehouse } from './api/warehouse.ts';
import { createTable } from './definitions/create.ts';
import { qualify } from './definitions/names.ts';
import type { Session } from './session.ts';
import { TableHandle } from './table.ts';

/** A transaction, or a lone statement, as users hold it. */
export class TransactionHandle implements Transaction {
  readonly warehouse: Warehouse;
  readonly #session: Session;

  constructor(warehouse: Warehouse, session: Session) {
    this.warehouse = warehouse;
    this.#session = session;
  }

  get id(): number {
    return this.#session.txn.id;
  }

  async openTable(name: TableName): Promise<Table> {
    const session = this.#session;
    return new TableHandle(session.txn.context, await session.open(qualify(name)), { session });
  }

  async createTable(name: TableName, options: TableOptions): Promise<Table> {
    const session = this.#session;
    const table = await createTable(session, qualify(name), options);
    session.writeCount++;
    return new TableHandle(session.txn.context, table, { session });
  }

  async statement<Result>(work: (scope: Scope) => Promise<Result>): Promise<Result> {
    checkArgument('the work to do', work);
    this.#session.txn.checkOpen();
    const writesBefore = this.#session.writeCount;
    try {
      return await work(this);
    } catch (error) {
      await this.#session.settle();
      if (this.#session.writeCount > writesBefore) await this.rollback();
      throw error;
    }
  }

  async commit(): Promise<void> {
    await this.#session.settle();
    await this.#session.txn.commit();
  }

  async rollback(): Promise<void> {
    await this.#session.settle();
    await this.#session.txn.rollback();
  }
}
