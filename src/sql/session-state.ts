import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { openWarehouse, type Scope, type Transaction, type Warehouse } from '../catalog/index.ts';
import type { Macro } from './bind/context.ts';
import { parseExpression } from './bind/parse-expression.ts';
import { Settings } from './settings.ts';

export interface SessionOptions {
  /** The database in use at first. The default is `default`. */
  readonly database?: string;
  /** What `${hivevar:name}` stands for. */
  readonly variables?: Readonly<Record<string, string>>;
  /** As if by `SET`. */
  readonly settings?: Readonly<Record<string, string>>;
  readonly threads?: number;
}

/** What lasts from one statement of a session to the next. */
export class SessionState {
  /** What the session was made over. */
  readonly root: Scope;
  readonly threads: number | undefined;
  readonly settings: Settings;
  readonly macros = new Map<string, Macro>();
  /** The paths that ADD FILE gave. */
  readonly resources = new Set<string>();
  database: string;
  /** The one that START TRANSACTION began. */
  transaction: Transaction | undefined;
  #temporary: Promise<Warehouse> | undefined;

  constructor(root: Scope, { database = 'default', settings, variables, threads }: SessionOptions) {
    this.root = root;
    this.database = database.toLowerCase();
    this.settings = new Settings(settings, variables);
    this.threads = threads;
  }

  get scope(): Scope {
    return this.transaction ?? this.root;
  }

  get inTransaction(): boolean {
    return 'commit' in this.scope;
  }

  /** Temporary tables live in a warehouse of their own, if there have been any. */
  get temporary(): Promise<Warehouse> | undefined {
    return this.#temporary;
  }

  openTemporary(): Promise<Warehouse> {
    this.#temporary ??= mkdtemp(join(tmpdir(), 'skep-session-')).then((path) =>
      openWarehouse(path, { upkeep: false, parseExpression }),
    );
    return this.#temporary;
  }

  async close(): Promise<void> {
    const [transaction, temporary] = [this.transaction, await this.#temporary];
    this.transaction = undefined;
    this.#temporary = undefined;
    await transaction?.rollback();
    await temporary?.close();
    if (temporary) await rm(temporary.path, { recursive: true, force: true });
  }
}
