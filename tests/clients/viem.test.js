// viem derives each address from the salt that minsalt prints.
import assert from "node:assert/strict";
import { test } from "node:test";
import {
  concat,
  encodeAbiParameters,
  encodePacked,
  getContractAddress,
  getCreate2Address,
  keccak256,
  parseAbiParameters,
  toFunctionSelector,
  zeroAddress,
} from "viem";
import { RandomValues, findHits } from "./ethereum_inputs.js";

const CASE_COUNT = 4;

function hashEncoded(types, ...values) {
  return keccak256(encodeAbiParameters(parseAbiParameters(types), values));
}

/** Returns, for each way of hashing a salt: its options, the salt's start, and the hashing. */
function makeSaltRules(random) {
  const caller = random.nextAddress();
  const chainId = BigInt(random.nextHex(8));
  const createx = ["--salt-hash", "createx"];
  const otherPrefix = concat([random.nextHex(20), "0x01"]);
  return [
    [[], zeroAddress, () => undefined],
    [["--caller", caller], caller, () => undefined],
    [["--salt-hash", "caller", "--caller", caller], zeroAddress,
     (salt) => keccak256(encodePacked(["address", "bytes32"], [caller, salt]))],
    [createx, `${zeroAddress}00`, (salt) => hashEncoded("bytes32", salt)],
    [[...createx, "--caller", caller], `${caller}00`,
     (salt) => hashEncoded("address, bytes32", caller, salt)],
    [[...createx, "--chain-id", chainId], `${zeroAddress}01`,
     (salt) => hashEncoded("uint256, bytes32", chainId, salt)],
    [[...createx, "--caller", caller, "--chain-id", chainId], `${caller}01`,
     (salt) => hashEncoded("address, uint256, bytes32", caller, chainId, salt)],
    [[...createx, "--caller", caller, "--salt-prefix", otherPrefix], otherPrefix,
     (salt) => hashEncoded("bytes32", salt)],
  ];
}

for (const [command, hashOption, getFinalAddress] of [
  ["create2", "--init-code-hash", (address) => address],
  ["create3", "--proxy-code-hash", (proxy) => getContractAddress({ from: proxy, nonce: 1n })],
]) {
  test(`${command} agrees with viem under every salt rule`, () => {
    const random = new RandomValues(command);
    for (let index = 0; index < CASE_COUNT; ++index) {
      for (const [options, saltStart, guardSalt] of makeSaltRules(random)) {
        const from = random.nextAddress();
        const bytecodeHash = random.nextHex(32);
        const [hit] = findHits(command, "--deployer", from, hashOption, bytecodeHash, ...options,
                               ...random.nextSearchOptions());
        assert.ok(hit.salt_hex.startsWith(saltStart.toLowerCase()));
        assert.equal(hit.guarded_salt, guardSalt(hit.salt_hex));
        const salt = hit.guarded_salt ?? hit.salt_hex;
        assert.equal(hit.address, getFinalAddress(getCreate2Address({ from, salt, bytecodeHash })));
      }
    }
  });
}

test("safe agrees with viem for any factory, code, singleton and initializer", () => {
  const random = new RandomValues("safe");
  for (let index = 0; index < CASE_COUNT; ++index) {
    const [from, singleton] = [random.nextAddress(), random.nextAddress()];
    const [code, initializer] = [random.nextHex(300), random.nextHex(4 + 128 * index)];
    const chainIds = index % 2 ? [BigInt(random.nextHex(8))] : [];
    const [hit] = findHits("safe", "--deployer", from, "--init-code", code, "--singleton", singleton,
                           "--initializer", initializer, "--salt-prefix", random.nextHex(24),
                           ...chainIds.flatMap((id) => ["--chain-id", id]),
                           ...random.nextSearchOptions());
    const salt = keccak256(encodePacked(["bytes32", "uint256", ...chainIds.map(() => "uint256")],
                                        [keccak256(initializer), BigInt(hit.salt_hex), ...chainIds]));
    const bytecode = encodePacked(["bytes", "uint256"], [code, BigInt(singleton)]);
    assert.equal(hit.address, getCreate2Address({ from, salt, bytecode }));
  }
});

test("a mined function name has the selector that viem computes", () => {
  const [hit] = findHits("search", "mint_{salt}(address,uint256)", "--hash", "keccak256", "--prefix", "0000");
  const selector = toFunctionSelector(`function mint_${hit.salt_text}(address to, uint256 amount)`);
  assert.equal(selector, `0x0000${hit.digest.slice(4, 8)}`);
});
