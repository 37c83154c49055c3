// `vanity --hub`. The team only ever gets public keys, and the results are completed here.
import type { AddressKey, Engine, VanityPattern, VanityResult } from "fieldhop";
import type { Host, TeamCallOptions } from "fieldhop/team";
import { MOST_ITEMS } from "../team/rules.js";
import { Failure } from "./failure.js";
import { atMostOne } from "./flags.js";
import { startingKeys } from "./starting-keys.js";

type Key = VanityResult<AddressKey>;

interface Search {
  pattern: VanityPattern;
  count: number;
  each: true | undefined;
}

interface Settings {
  /** Someone else's starting key, for which the result stays partial. */
  pubkey: string | undefined;
  work: string | undefined;
  onResult(key: Key): void;
  watch: TeamCallOptions;
}

export async function findWith(
  team: Host,
  engine: Engine,
  search: Search,
  { pubkey, work, onResult, watch }: Settings,
) {
  const { pattern, count, each } = search;
  atMostOne({ "--pubkey": pubkey, "--work": work });
  if (count > MOST_ITEMS) throw new Failure(`A team finds at most ${MOST_ITEMS} keys in one search. Ask for fewer.`);
  if (pubkey !== undefined && count > 1) {
    throw new Failure("--pubkey gives one result, since keys from one public key are related. Use a new one for each.");
  }
  const own = pubkey === undefined ? await startingKeys(engine, work, search) : undefined;
  const all: Key[] = [];
  await team.vanity({
    ...pattern,
    ...watch,
    each,
    publicKeys: own?.keys.map(({ publicKey }) => publicKey) ?? [pubkey ?? ""],
    onResult(partial, place) {
      const [{ partialKey, index, operations, seconds }, start] = [partial, own?.keys[place]];
      const whole = start && {
        ...engine.vanity.combine({ privateKey: start.privateKey, partialKey }),
        index,
        operations,
        seconds,
      };
      all.push((whole ?? partial) as Key);
      onResult((whole ?? partial) as Key);
      // A search counts as finished only once its keys have been given out.
      if (start) start.partialKey = partialKey;
      own?.save();
    },
  });
  return each ? all.sort((a, b) => a.index - b.index) : all;
}
