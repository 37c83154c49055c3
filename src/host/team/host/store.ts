// What a host keeps on the hub: the board, its records, and a stream for each job.

import type { Connection } from "../connection.js";
import { HubError } from "../errors.js";
import { isJob, type TeamJob } from "../job.js";
import { idOf, type Message, pack, unpack } from "../message.js";
import { DiscardPolicy, type JetStreamManager, jetstreamManager, type KV, Kvm, StorageType } from "../nats/streams.js";
import { BOARD, RECORDS, streamOf, subjectOf } from "../subjects.js";
import { now, sleep } from "../time.js";

/** A job whose news stands still for this many seconds has lost its host. */
const ABANDONED_SECONDS = 5;

/** One of the two buckets. */
export class Bucket {
  constructor(
    private readonly connection: Connection,
    private readonly manager: JetStreamManager,
    private readonly name: string,
    private readonly values: KV,
  ) {}

  async get(key: string, signal: AbortSignal): Promise<Message | undefined> {
    const entry = await this.connection.patiently(signal, () => this.values.get(key));
    if (!entry?.length) return undefined;
    const message = unpack(entry.value);
    if (message) return message;
    throw new HubError(`The hub at ${this.connection.hub} holds a later version of ${key}. Update Fieldhop.`);
  }

  async put(key: string, value: Uint8Array, signal: AbortSignal): Promise<void> {
    await this.connection.patiently(signal, () => this.values.put(key, value));
  }

  /** Puts a value unless there is one. */
  async create(key: string, value: Uint8Array, signal: AbortSignal): Promise<void> {
    await this.connection.patiently(signal, async () => (await this.values.get(key)) ?? this.values.create(key, value));
  }

  /** `keys` may end in a wildcard. Unlike a deletion, this leaves no marker behind. */
  async remove(keys: string, signal: AbortSignal): Promise<void> {
    const filter = `$KV.${this.name}.${keys}`;
    await this.connection.patiently(signal, () => this.manager.streams.purge(`KV_${this.name}`, { filter }));
  }
}

export class Store {
  private constructor(
    readonly connection: Connection,
    readonly manager: JetStreamManager,
    readonly board: Bucket,
    readonly records: Bucket,
  ) {}

  /** Makes the buckets, if they are not there. */
  static async open(connection: Connection, signal: AbortSignal): Promise<Store> {
    const manager = await connection.patiently(signal, () => jetstreamManager(connection.nats));
    const bucket = async (name: string) => {
      const create = () => new Kvm(connection.nats).create(name, { history: 1, allow_direct: true });
      return new Bucket(connection, manager, name, await connection.patiently(signal, create));
    };
    return new Store(connection, manager, await bucket(BOARD), await bucket(RECORDS));
  }

  async job(id: string, signal: AbortSignal): Promise<TeamJob | undefined> {
    const job = (await this.records.get(`job.${id}`, signal))?.note;
    return isJob(job) ? job : undefined;
  }

  /** Gives the job as the hub has it. A search that is there already keeps its first settings. */
  async enter(job: TeamJob, signal: AbortSignal): Promise<{ id: string; job: TeamJob }> {
    const id = (await idOf(JSON.stringify({ ...job, distinguishedBits: undefined, collectors: undefined }))).slice(
      0,
      16,
    );
    await this.records.create(`job.${id}`, pack(job), signal);
    const stored = (await this.job(id, signal)) ?? job;
    const shares = stored.kind === "kangaroo" ? stored.collectors : 1;
    const config = {
      name: streamOf(id),
      // What no collector would read is not stored.
      subjects: Array.from({ length: shares }, (_, share) => subjectOf("*", id, share, "*")),
      storage: StorageType.File,
      // Neither a flood nor a header may push anything out.
      discard: DiscardPolicy.New,
      allow_rollup_hdrs: false,
    };
    // One that is there may have been given replicas or limits by the cluster's owner.
    const { streams } = this.manager;
    await this.connection.patiently(signal, () => streams.info(config.name).catch(() => streams.add(config)));
    return { id, job: stored };
  }

  /** The id and the size of every job's stream. */
  async list(signal: AbortSignal): Promise<{ id: string; bytes: number }[]> {
    return this.connection.patiently(signal, async () => {
      const all = [];
      for await (const { config, state } of this.manager.streams.list()) {
        const id = config.name.slice(-16);
        if (config.name === streamOf(id)) all.push({ id, bytes: state.bytes });
      }
      return all;
    });
  }

  /** The job that is posted. */
  async posted(signal: AbortSignal): Promise<{ job?: unknown; edition?: unknown }> {
    return (await this.board.get("news", signal))?.note ?? {};
  }

  /** Whether a job is posted and has its host, which takes a few seconds to tell if it has not. */
  async isHosted(id: string, signal: AbortSignal): Promise<boolean> {
    const [first, since] = [await this.posted(signal), now()];
    for (let news = first; news.job === id && now() - since < ABANDONED_SECONDS; news = await this.posted(signal)) {
      if (news.edition !== first.edition) return true;
      await sleep(0.25, signal);
    }
    return false;
  }

  /** Takes a job off the board, if it is there. */
  async withdraw(id: string, signal: AbortSignal): Promise<void> {
    if ((await this.posted(signal)).job !== id) return;
    for (const keys of ["news", `job.${id}`, "worker.*"]) await this.board.remove(keys, signal);
  }

  async delete(id: string, signal: AbortSignal): Promise<void> {
    await this.withdraw(id, signal);
    for (const keys of [`share.${id}.*`, `job.${id}`]) await this.records.remove(keys, signal);
    await this.connection.patiently(signal, () => this.manager.streams.delete(streamOf(id)));
  }
}
