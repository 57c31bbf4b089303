// A file system in memory that knows what a power cut may take from it.

import { SkepError } from '../../../src/formats/errors.ts';
import type { Random } from './random.ts';
import type { Trace } from './trace.ts';

export class File {
  /** Replaced at each write, never changed in place. */
  bytes: Uint8Array = new Uint8Array();
  isSynced = false;
}

export type Node = File | Directory;
/** Names that change together. Without a node, the name goes. */
type Edit = readonly (readonly [name: string, node?: Node])[];

function applyEdit(entries: Map<string, Node>, edit: Edit): void {
  for (const [name, node] of edit) {
    if (node) entries.set(name, node);
    else entries.delete(name);
  }
}

export class Directory {
  entries = new Map<string, Node>();
  readonly #lasting = new Map<string, Node>();
  #unsynced: Edit[] = [];

  edit(...edit: Edit): void {
    applyEdit(this.entries, edit);
    this.#unsynced.push(edit);
  }

  sync(): void {
    for (const edit of this.#unsynced.splice(0)) applyEdit(this.#lasting, edit);
  }

  /** Removes entry after entry, as `rm -r` does, sparing those that `goes` refuses. */
  empty(goes: () => boolean): void {
    for (const [name, node] of this.entries) {
      if (node instanceof Directory) node.empty(goes);
      if ((node instanceof File || node.entries.size === 0) && goes()) this.edit([name]);
    }
  }

  /** Any of the unsynced edits may be lost, and any tail of an unsynced file. */
  cutPower(random: Random, trace: Trace): void {
    const kept = this.#unsynced.filter(() => random.chance(0.4));
    if (kept.length < this.#unsynced.length) trace.reach('power cut forgot a name');
    this.#unsynced = kept;
    this.sync();
    this.entries = new Map(this.#lasting);
    for (const node of this.entries.values()) {
      if (node instanceof Directory) node.cutPower(random, trace);
      else if (!node.isSynced && node.bytes.length > 0) {
        node.bytes = node.bytes.subarray(0, random.between(0, node.bytes.length - 1));
        node.isSynced = true;
        trace.reach('power cut forgot file contents');
      }
    }
  }
}

export class Disk {
  readonly root = new Directory();

  find(path: string): Node | undefined {
    let node: Node | undefined = this.root;
    for (const name of path.split('/')) {
      if (name !== '') node = node instanceof Directory ? node.entries.get(name) : undefined;
    }
    return node;
  }

  require<Kind extends Node>(path: string, kind: new () => Kind): Kind {
    const node = this.find(path);
    if (node instanceof kind) return node;
    throw new SkepError('NOT_FOUND', `${path}: no such file or directory`);
  }

  makeDirectory(path: string): void {
    let directory = this.root;
    for (const name of path.split('/').slice(1)) {
      if (!directory.entries.has(name)) directory.edit([name, new Directory()]);
      directory = directory.entries.get(name) as Directory;
    }
  }
}
