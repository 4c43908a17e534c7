import json
import random
import subprocess

from program import ProgramTest, run
from random_text import random_text


def judge(lines):
    return json.loads(subprocess.check_output(["node", "judge_events.js"], input="".join(lines), text=True, timeout=60))


class NostrToolsTest(ProgramTest):
    def test_nostr_tools_agrees_on_the_id_and_can_sign_the_event(self):
        rng = random.Random(13)
        pubkey = judge([])["pubkey"]
        every_character = "".join(chr(code) for code in range(0x11000) if not 0xD800 <= code <= 0xDFFF)
        cases = []
        for content in [every_character, *(random_text(rng, 200) for _ in range(60))]:
            tags = [[random_text(rng, 12) for _ in range(rng.randint(0, 3))] for _ in range(rng.randint(0, 3))]
            event = {"pubkey": pubkey, "created_at": rng.getrandbits(rng.choice([31, 53])),
                     "kind": rng.getrandbits(16), "tags": tags, "content": content}
            bits = rng.randint(0, 14) if cases else 3
            done = run("nostr", "--bits", bits, stdin=json.dumps(event, ensure_ascii=rng.random() < 0.5))
            cases.append((event, bits, done.stdout))

        verdicts = judge(line for _, _, line in cases)["verdicts"]
        for (event, bits, line), verdict in zip(cases, verdicts, strict=True):
            mined = json.loads(line)
            self.assertEqual(mined["tags"].pop()[::2], ["nonce", str(bits)])
            self.assertEqual(mined, event | {"id": verdict["id"]})
            self.assertGreaterEqual(verdict["bits"], bits)
            self.assertTrue(verdict["signable"])
