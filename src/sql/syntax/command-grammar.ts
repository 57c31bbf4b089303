import { DataGrammar } from './data-grammar.ts';
import { TOKEN } from './lexer.ts';
import type { ColumnName, CommandStatement } from './statement-tree.ts';

/** SHOW, DESCRIBE, and the statements that manage sessions, files and history. */
export class CommandGrammar extends DataGrammar {
  readonly command = this.rule('command', (): CommandStatement => {
    const at = this.here();
    const plain = (kind: 'begin' | 'commit' | 'rollback') => (): CommandStatement => ({ kind, at });
    return this.choose<CommandStatement>({
      USE: () => ({ kind: 'use', at: this.here(), database: this.name() }),
      'LOAD DATA': () => ({
        kind: 'load',
        local: this.accept('LOCAL'),
        path: this.after('INPATH', this.string),
        overwrite: this.accept('OVERWRITE'),
        table: this.after('INTO TABLE', this.tableName),
        partition: this.#partition(),
        at,
      }),
      TRUNCATE: () => ({ kind: 'truncate', table: this.#table(), partition: this.#partition(), at }),
      MSCK: () => ({ kind: 'repair', repair: this.accept('REPAIR'), table: this.#table(), ...this.#repairs(), at }),
      RESTORE: () => ({
        kind: 'restore',
        table: this.#table(),
        by: this.pick({ 'TO VERSION': 'version', 'TO TIMESTAMP': 'time' }),
        value: this.after('AS OF', this.expression),
        at,
      }),
      'ANALYZE TABLE': () => ({
        kind: 'analyze',
        table: this.tableName(),
        partition: this.#partition(),
        columns: this.after('COMPUTE STATISTICS', this.#analyzed),
        at,
      }),
      'EXPORT TABLE': () => ({
        kind: 'export',
        table: this.tableName(),
        partition: this.#partition(),
        path: this.after('TO', this.string),
        at,
      }),
      IMPORT: () => ({
        kind: 'import',
        external: this.accept('EXTERNAL'),
        table: this.when('TABLE', this.tableName),
        partition: this.#partition(),
        path: this.after('FROM', this.string),
        location: this.when('LOCATION', this.string),
        at,
      }),
      UNDROP: () => ({ kind: 'undrop', table: this.#table(), at }),
      'START TRANSACTION': plain('begin'),
      'BEGIN TRANSACTION': plain('begin'),
      BEGIN: plain('begin'),
      'COMMIT WORK': plain('commit'),
      COMMIT: plain('commit'),
      'ROLLBACK WORK': plain('rollback'),
      ROLLBACK: plain('rollback'),
      'ABORT TRANSACTIONS': () => ({
        kind: 'abort',
        transactions: [this.integer(), ...this.repeated(this.integer)],
        at,
      }),
      EXPLAIN: () => ({ kind: 'explain', analyze: this.accept('ANALYZE'), query: this.query(), at }),
      SHOW: this.#show,
      DESCRIBE: this.#describe,
      DESC: this.#describe,
    });
  });

  readonly #partition = this.rule('partition', () => this.OPTION(this.partitionSpec));

  readonly #table = this.rule('table', () => {
    this.accept('TABLE');
    return this.tableName();
  });

  readonly #analyzedColumns = this.listRule('analyzedColumns', () => ({ at: this.here(), name: this.name() }));

  readonly #analyzed = this.rule('analyzed', () => {
    const columns = this.when('FOR COLUMNS', (): ColumnName[] | 'all' => this.OPTION(this.#analyzedColumns) ?? 'all');
    this.accept('NOSCAN');
    return columns ?? [];
  });

  readonly #repairs = this.rule('repairs', () => {
    const add = { add: true, drop: false };
    const others = { 'DROP PARTITIONS': { add: false, drop: true }, 'SYNC PARTITIONS': { add: true, drop: true } };
    return this.pick({ 'ADD PARTITIONS': add, ...others }, () => add);
  });

  readonly #pattern = this.rule('pattern', () => this.choose({ LIKE: this.string }, () => this.OPTION(this.string)));

  readonly #inDatabase = this.rule('inDatabase', () =>
    this.choose<string | undefined>({ IN: this.name, FROM: this.name }, () => undefined),
  );

  readonly #show = this.rule('show', (): CommandStatement => {
    const at = this.here();
    const databases = (): CommandStatement => ({ kind: 'showDatabases', pattern: this.#pattern(), at });
    const tables = (views: boolean) => (): CommandStatement => ({
      kind: 'showTables',
      views,
      database: this.#inDatabase(),
      pattern: this.#pattern(),
      at,
    });
    const columns = (): CommandStatement => {
      const table = this.tableName();
      const database = this.#inDatabase() ?? table.database;
      return { kind: 'showColumns', table: { ...table, database }, pattern: this.#pattern(), at };
    };
    return this.choose<CommandStatement>({
      DATABASES: databases,
      SCHEMAS: databases,
      TABLES: tables(false),
      VIEWS: tables(true),
      'COLUMNS IN': columns,
      'COLUMNS FROM': columns,
      PARTITIONS: () => ({ kind: 'showPartitions', table: this.tableName(), partition: this.#partition(), at }),
      TBLPROPERTIES: () => ({
        kind: 'showProperties',
        table: this.tableName(),
        name: this.whenBracketed(this.string),
        at,
      }),
      'CREATE TABLE': () => ({ kind: 'showCreateTable', table: this.tableName(), at }),
      FUNCTIONS: () => ({ kind: 'showFunctions', pattern: this.#pattern(), at }),
      COMPACTIONS: () => ({ kind: 'showCompactions', at }),
      TRANSACTIONS: () => ({ kind: 'showTransactions', at }),
      LOCKS: () => ({ kind: 'showLocks', table: this.OPTION(this.tableName), at }),
    });
  });

  readonly #extended = this.rule('extended', () => this.accept('EXTENDED') || this.accept('FORMATTED'));

  readonly #describe = this.rule('describe', (): CommandStatement => {
    const at = this.here();
    const database = (): CommandStatement => ({
      kind: 'describeDatabase',
      extended: this.#extended(),
      name: this.name(),
      at,
    });
    const described = (): CommandStatement => {
      this.#extended();
      const name = this.OR1(
        [TOKEN.AnyWord, TOKEN.Operator, TOKEN.Comparison].map((type) => ({ ALT: () => this.token(type) })),
      );
      return { kind: 'describeFunction', name: this.ACTION(() => name.toLowerCase()), at };
    };
    return this.OR<CommandStatement>([
      {
        GATE: () => this.sees('HISTORY') && this.seesToken(TOKEN.Name, 1),
        ALT: () => ({ kind: 'describeHistory', table: this.after('HISTORY', this.tableName), at }),
      },
      {
        ALT: () =>
          this.choose({ DATABASE: database, SCHEMA: database, FUNCTION: described }, () => ({
            kind: 'describeTable',
            detailed: this.#extended(),
            table: this.tableName(),
            partition: this.#partition(),
            column: this.OPTION(this.name),
            at,
          })),
      },
    ]);
  });
}
