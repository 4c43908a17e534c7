import hashlib
import itertools
import json

from program import ProgramTest, run

EVENT = {"pubkey": "3c" * 32, "created_at": 1712345678, "kind": 1, "tags": [], "content": "gm"}


def mined(event, bits):
    """Python's JSON without ASCII escapes is JavaScript's, for these types."""
    for salt in itertools.count():
        tags = [*event["tags"], ["nonce", str(salt), str(bits)]]
        text = json.dumps([0, event["pubkey"], event["created_at"], event["kind"], tags, event["content"]],
                          ensure_ascii=False, separators=(",", ":"))
        digest = hashlib.sha256(text.encode()).hexdigest()
        if int(digest, 16) >> (256 - bits) == 0:
            return event | {"id": digest, "tags": tags}


class NostrTest(ProgramTest):
    def mine(self, text, bits=9):
        done = run("nostr", "--bits", bits, stdin=text)
        self.assertEqual(done.returncode, 0, done.stderr)
        self.assertRegex(done.stdout, r"\A[ -~]+\n\Z")
        return json.loads(done.stdout)

    def test_any_text_gets_the_least_nonce(self):
        for text in ("", "plain", 'Grüße "世界"\n🌍 \\', "".join(map(chr, range(0xA1))), "\u2028\ufeff</&{salt}}"):
            event = EVENT | {"kind": 30023, "tags": [["t", text]], "content": text}
            expected = mined(event, 9)
            for escaped in False, True:
                with self.subTest(text=text, escaped=escaped):
                    self.assertEqual(self.mine(json.dumps(event, ensure_ascii=escaped)), expected)

    def test_mining_again_replaces_the_nonce_and_drops_the_signature(self):
        event = EVENT | {"tags": [["p", "ab" * 32]]}
        signed = event | {"id": "0" * 64, "sig": "f" * 128, "tags": [["nonce", "7", "3"], *event["tags"]]}
        self.assertEqual(self.mine(json.dumps(signed), 11), mined(event, 11))

    def test_an_event_as_an_editor_saves_it_gives_the_same(self):
        event = {key: value for key, value in reversed(EVENT.items()) if key != "tags"}
        text = json.dumps(event | {"pubkey": EVENT["pubkey"].upper()}, indent=2)
        self.assertEqual(self.mine("\ufeff" + text.replace("\n", "\r\n") + "\r\n\r\n"), mined(EVENT, 9))

    def test_json_holds_the_nonce_the_id_and_the_event(self):
        hit, = self.json("nostr", "/dev/stdin", "--bits", 0, "--from", 2**64 - 1, stdin=json.dumps(EVENT))["hits"]
        event = json.loads(hit["event"])
        self.assertEqual((hit["salt"], hit["digest"]), (str(2**64 - 1), event["id"]))
        self.assertEqual(event["tags"], [["nonce", hit["salt"], "0"]])

    def test_no_event_is_printed_without_a_hit(self):
        done = run("nostr", "--bits", 99, "--to", 99, stdin=json.dumps(EVENT))
        self.assertEqual((done.returncode, done.stdout), (1, ""))

    def test_bad_input_is_refused_with_its_cause(self):
        good = json.dumps(EVENT)
        for cause, text in (
                ("end of input", ""), ("line 2", good + "\n" + good), ("NUL", good + "\0x"),
                ("not array", f'["EVENT",{good}]'), ("ill-formed UTF-8", good.replace("gm", "\udcff")),
                ("surrogate", good.replace("gm", r"\ud83d")),
                ("nested deeper", good.replace("[]", "[" * 20_000 + "]" * 20_000)),
                *((f"{key} is missing", good.replace(key, "x")) for key in EVENT if key != "tags"),
                *((cause, json.dumps(EVENT | change)) for cause, change in (
                    ("npub", {"pubkey": "npub1" + "q" * 58}), ("not a hex digit", {"pubkey": "z" * 64}),
                    ("too large to keep", {"z": [10**30]}),
                    ("content is not a string", {"content": 1}), ("tags is not an array", {"tags": {}}),
                    ("tag 2 is not", {"tags": [[], ["t", 1]]}), ("tag 1 is not", {"tags": ["t"]})))):
            with self.subTest(cause):
                self.assert_refused(cause, "nostr", "--bits", 1, stdin=text)
        self.assert_refused("bits", "nostr", "--bits", 257, stdin=good)
        self.assert_refused("limit of 4194304 bytes", "nostr", "/dev/zero", "--bits", 1)
