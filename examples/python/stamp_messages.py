"""Mints a hashcash stamp for each address on standard input, in order."""
import sys

import minsalt

addresses = (line.strip() for line in sys.stdin if line.strip())
for result in minsalt.search_many(addresses, format="hashcash", bits=16, return_exceptions=True):
    if isinstance(result, Exception):
        print(f"error: {result}", file=sys.stderr)
    else:
        print(result.hit.fields["stamp"])
