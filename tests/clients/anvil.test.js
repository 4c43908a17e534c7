// Deploys with the salts that minsalt prints, on a local EVM, through the factories' own bytecode.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createInterface } from "node:readline";
import { after, before, test } from "node:test";
import safeDeployments from "@safe-global/safe-deployments";
import {
  concat,
  createTestClient,
  encodeAbiParameters,
  encodeDeployData,
  encodeFunctionData,
  getCreate2Address,
  http,
  keccak256,
  parseEventLogs,
  publicActions,
  walletActions,
  zeroAddress,
} from "viem";
import { foundry } from "viem/chains";
import { RandomValues, findHits } from "./ethereum_inputs.js";

// anvil's genesis state has this contract.
const FOUNDRY_FACTORY = "0x4e59b44847b379578588920cA78FbF26c0B4956C";
const CREATE3_PROXY_CODE = "0x67363d3d37363d34f03d5260086018f3";
const ARTIFACT_DIRECTORY = "node_modules/@safe-global/safe-contracts/build/artifacts/contracts";
const PROXY_ARTIFACT_PATH = `${ARTIFACT_DIRECTORY}/proxies/SafeProxy.sol/SafeProxy.json`;
const proxyArtifact = JSON.parse(readFileSync(PROXY_ARTIFACT_PATH));

function loadSafeContract(path, getDeployment) {
  const artifact = JSON.parse(readFileSync(`${ARTIFACT_DIRECTORY}/${path}`));
  const { address, codeHash } = getDeployment({ version: "1.4.1" }).deployments.canonical;
  assert.equal(keccak256(artifact.deployedBytecode), codeHash);
  return { address, abi: artifact.abi, bytecode: artifact.deployedBytecode };
}

const safeContracts = {
  factory: loadSafeContract("proxies/SafeProxyFactory.sol/SafeProxyFactory.json",
                            safeDeployments.getProxyFactoryDeployment),
  Safe: loadSafeContract("Safe.sol/Safe.json", safeDeployments.getSafeSingletonDeployment),
  SafeL2: loadSafeContract("SafeL2.sol/SafeL2.json", safeDeployments.getSafeL2SingletonDeployment),
  handler: loadSafeContract("handler/CompatibilityFallbackHandler.sol/CompatibilityFallbackHandler.json",
                            safeDeployments.getCompatibilityFallbackHandlerDeployment),
};

const random = new RandomValues("anvil");
let anvil;
let client;
let account;

async function readListeningAddress(stream) {
  for await (const line of createInterface(stream)) {
    const match = line.match(/^Listening on (127\.0\.0\.1:\d+)/);
    if (match) return match[1];
  }
  throw new Error("anvil exited before it listened");
}

before(async () => {
  anvil = spawn("node_modules/.bin/anvil", ["--host", "127.0.0.1", "--port", "0"], {
    stdio: ["ignore", "pipe", "inherit"],
  });
  const transport = http(`http://${await readListeningAddress(anvil.stdout)}`);
  anvil.stdout.resume();
  client = createTestClient({ chain: foundry, mode: "anvil", transport, pollingInterval: 20 })
    .extend(publicActions)
    .extend(walletActions);
  [account] = await client.getAddresses();
  for (const contract of Object.values(safeContracts)) await client.setCode(contract);
});

after(async () => {
  if (anvil.kill()) await once(anvil, "exit");
});

async function sendTransaction(to, data) {
  // Gas estimation would settle for a failed CREATE, after which the CREATE3 proxy does not revert.
  const hash = await client.sendTransaction({ account, to, data, gas: 3_000_000n });
  const receipt = await client.waitForTransactionReceipt({ hash });
  assert.equal(receipt.status, "success");
  return receipt;
}

test("Foundry's factory deploys an artifact with constructor arguments at the create2 address", async () => {
  const args = [random.nextAddress()];
  const [hit] = findHits("create2", "--init-code-file", PROXY_ARTIFACT_PATH, "--caller", account,
                         "--constructor-args", encodeAbiParameters([{ type: "address" }], args),
                         ...random.nextSearchOptions());
  await sendTransaction(FOUNDRY_FACTORY, concat([hit.salt_hex, encodeDeployData({ ...proxyArtifact, args })]));
  assert.equal(await client.getCode({ address: hit.address }), proxyArtifact.deployedBytecode);
});

test("the CREATE3 proxy deploys at the create3 address", async () => {
  const [hit] = findHits("create3", "--deployer", FOUNDRY_FACTORY, ...random.nextSearchOptions());
  await sendTransaction(FOUNDRY_FACTORY, concat([hit.salt_hex, CREATE3_PROXY_CODE]));
  const proxy = getCreate2Address({ from: FOUNDRY_FACTORY, salt: hit.salt_hex, bytecode: CREATE3_PROXY_CODE });
  await sendTransaction(proxy, encodeDeployData({ ...proxyArtifact, args: [account] }));
  assert.equal(await client.getCode({ address: hit.address }), proxyArtifact.deployedBytecode);
});

for (const { ownerCount, threshold, singleton = "Safe", handler = safeContracts.handler.address, options } of [
  { ownerCount: 1, threshold: 1n, options: [] },
  { ownerCount: 3, threshold: 2n, singleton: "SafeL2", options: ["--singleton", "SafeL2"] },
  { ownerCount: 2, threshold: 2n, options: ["--chain-id", foundry.id] },
  { ownerCount: 9, threshold: 5n, handler: zeroAddress, options: ["--fallback-handler", zeroAddress] },
  { ownerCount: 2, threshold: 1n, options: ["--singleton", "Safe", "--init-code-file", PROXY_ARTIFACT_PATH] },
]) {
  test(`SafeProxyFactory deploys ${threshold} of ${ownerCount} at the safe address: ${options}`, async () => {
    const owners = Array.from({ length: ownerCount }, () => random.nextAddress());
    const [hit] = findHits("safe", ...owners.flatMap((owner) => ["--owner", owner]), "--threshold", threshold,
                           ...options, ...random.nextSearchOptions());
    const { abi, address } = safeContracts[singleton];
    assert.deepEqual([hit.factory, hit.singleton], [safeContracts.factory.address, address]);
    assert.equal(hit.initializer, encodeFunctionData({
      abi,
      functionName: "setup",
      args: [owners, threshold, zeroAddress, "0x", handler, zeroAddress, 0n, zeroAddress],
    }));

    const { logs } = await sendTransaction(hit.factory, encodeFunctionData({
      abi: safeContracts.factory.abi,
      functionName: options.includes("--chain-id") ? "createChainSpecificProxyWithNonce" : "createProxyWithNonce",
      args: [hit.singleton, hit.initializer, BigInt(hit.salt_hex)],
    }));
    assert.equal(parseEventLogs({ abi: safeContracts.factory.abi, logs })[0].args.proxy, hit.address);
    assert.deepEqual(await client.readContract({ abi, address: hit.address, functionName: "getOwners" }), owners);
    assert.equal(await client.readContract({ abi, address: hit.address, functionName: "getThreshold" }), threshold);
  });
}
