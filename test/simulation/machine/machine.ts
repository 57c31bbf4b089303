// One computer: its disk, catalog, clock and processes, and the accidents that befall them.

import assert from 'node:assert/strict';
import type { Catalog } from './catalog.ts';
import { Disk } from './disk.ts';
import { Process, TRANSACTION_TIMEOUT_MS, WAREHOUSE_PATH } from './process.ts';
import type { Random } from './random.ts';
import { Scheduler, settled } from './scheduler.ts';
import type { Trace } from './trace.ts';

const MOST_STEPS = 200_000;
const JUMPS_MS = [0.3, 1.1, 1.1, 2.2, 300].map((timeouts) => Math.round(timeouts * TRANSACTION_TIMEOUT_MS));

/** The chance of each accident at a step, in a run that has that kind at all. */
const RATES = {
  storageFailure: 0.015,
  catalogFailure: 0.025,
  diskFills: 0.003,
  crash: 0.005,
  powerCut: 0.007,
  stall: 0.015,
  clockJump: 0.008,
};

type Rates = typeof RATES;
type Program = (process: Process) => Promise<void>;

function scaledRates(scale: () => number): Rates {
  return Object.fromEntries(Object.entries(RATES).map(([name, rate]) => [name, rate * scale()])) as Rates;
}

export class Machine {
  readonly catalog: Catalog;
  readonly random: Random;
  readonly trace: Trace;
  readonly scheduler: Scheduler;
  readonly retentionMs: number;
  readonly disk = new Disk();
  rates = scaledRates(() => 0);
  /** Called before anyone else takes a step. `isReportedFailed` if the process is about to be told that it failed. */
  onDurableWrite: (process: Process, isReportedFailed: boolean) => Promise<void> = async () => {};
  readonly #programs = new Map<Process, Program>();
  readonly #failures: unknown[] = [];
  #started = 0;
  #fullUntilStep = 0;

  constructor(catalog: Catalog, random: Random, trace: Trace) {
    this.catalog = catalog;
    this.random = random;
    this.trace = trace;
    this.scheduler = new Scheduler(random, trace);
    this.retentionMs = random.pick([0, 0, 3, TRANSACTION_TIMEOUT_MS, 24 * 3_600_000]);
    this.disk.makeDirectory(WAREHOUSE_PATH);
    this.disk.root.sync();
  }

  get isDiskFull(): boolean {
    return this.scheduler.steps < this.#fullUntilStep;
  }

  /** Ends the run. For findings that skep's own error handling would otherwise swallow. */
  readonly fail = (error: unknown): void => {
    this.#failures.push(error);
  };

  /** Runs a program by itself, with no accidents. */
  runCalmly(program: Program): Promise<void> {
    this.rates = scaledRates(() => 0);
    this.#fullUntilStep = 0;
    return this.#run([program]);
  }

  /** Runs programs side by side among accidents. One that crashes starts again in a new process. */
  runRoughly(programs: readonly Program[]): Promise<void> {
    this.rates = scaledRates(() => this.random.pick([0, 0, 0, 0.3, 1]));
    return this.#run(programs);
  }

  async cutPower(): Promise<void> {
    this.trace.log('power cut');
    this.disk.root.cutPower(this.random, this.trace);
    await this.catalog.cutPower(this.random, this.trace);
    for (const process of [...this.#programs.keys()]) this.#crash(process);
  }

  async #run(programs: readonly Program[]): Promise<void> {
    for (const program of programs) this.#start(program);
    for (await settled(); this.#programs.size > 0 && this.#failures.length === 0; ) {
      assert(await this.scheduler.step(), 'the processes wait for something that never comes');
      assert(this.scheduler.steps < MOST_STEPS, 'the processes never finish');
      if (this.#programs.size > 0) this.#strike();
      if (this.random.chance(this.rates.powerCut)) await this.cutPower();
    }
    if (this.#failures.length > 0) throw this.#failures[0];
  }

  /** A process that is done exits without a word. */
  #start(program: Program): void {
    const process = new Process(this, `p${this.#started++}`);
    this.#programs.set(process, program);
    process
      .turn('starts')
      .then(() => program(process))
      .catch(this.fail)
      .finally(() => this.#end(process));
  }

  #end(process: Process): void {
    process.isAlive = false;
    this.#programs.delete(process);
  }

  #crash(process: Process): void {
    process.log('crashes');
    this.trace.reach('crash');
    this.#start(this.#programs.get(process) as Program);
    this.#end(process);
  }

  #strike(): void {
    const { random, rates, scheduler, trace } = this;
    const victim = (): Process => random.pick([...this.#programs.keys()]);
    if (random.chance(rates.crash)) this.#crash(victim());
    if (random.chance(rates.diskFills)) this.#fullUntilStep = scheduler.steps + random.between(1, 60);
    if (random.chance(rates.stall)) {
      victim().stalledUntil = scheduler.steps + random.between(20, 400);
      trace.reach('stall');
    }
    if (random.chance(rates.clockJump)) {
      const ms = random.pick(JUMPS_MS) * random.pick([1, 1, 1, -1]);
      if (ms > 0 && random.chance(0.5)) scheduler.pass(ms);
      else scheduler.shiftWallClock(ms);
      trace.log(`the clock moves by ${ms} ms`);
      trace.reach(ms > 0 ? 'clock jump forward' : 'clock jump back');
    }
  }
}
