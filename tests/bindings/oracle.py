import hashlib
import itertools

ENDLESS = {"zero_bits": 200}


def find_salts(before, prefix, count=1, hash_name="sha256"):
    """The least decimal salts, by hashlib."""
    salts = (salt for salt in itertools.count()
             if hashlib.new(hash_name, f"{before}{salt}".encode()).hexdigest().startswith(prefix))
    return list(itertools.islice(salts, count))
