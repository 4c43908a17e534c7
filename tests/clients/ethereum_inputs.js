// Runs the program under test on seeded random Ethereum values.
import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { getAddress } from "viem";

/** Returns the hits of `minsalt ARGS --json`. */
export function findHits(...args) {
  const output = execFileSync(process.env.MINSALT, [...args.map(String), "--json", "--quiet"], {
    timeout: 120_000,
  });
  return JSON.parse(output).hits;
}

export class RandomValues {
  #seed;
  #callCount = 0;

  constructor(seed) {
    this.#seed = seed;
  }

  nextHex(byteCount) {
    const hash = createHash("shake256", { outputLength: byteCount });
    return `0x${hash.update(`${this.#seed} ${this.#callCount++}`).digest("hex")}`;
  }

  nextAddress() {
    return getAddress(this.nextHex(20));
  }

  /** Returns options for a search that ends after about 256 salts, above a random counter. */
  nextSearchOptions() {
    return ["--prefix", this.nextHex(1), "--from", BigInt(this.nextHex(8)) / 2n];
  }
}
