// Reads events as JSON Lines, and prints what nostr-tools makes of each.
import { text } from "node:stream/consumers";
import { getPow } from "nostr-tools/nip13";
import { finalizeEvent, getEventHash, getPublicKey, verifyEvent } from "nostr-tools/pure";

const key = new Uint8Array(32).fill(7);
const lines = (await text(process.stdin)).split("\n").filter(Boolean);
const verdicts = lines.map((line) => {
  const event = JSON.parse(line);
  const { sig } = finalizeEvent(JSON.parse(line), key);
  return { id: getEventHash(event), bits: getPow(event.id), signable: verifyEvent({ ...event, sig }) };
});
console.log(JSON.stringify({ pubkey: getPublicKey(key), verdicts }));
