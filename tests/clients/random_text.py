"""Text that is hard on whatever must escape it."""

# ASCII with its control characters, the C1 controls, and characters of two, three and four bytes.
RANGES = [(0, 0x7F), (0x20, 0x7E), (0x80, 0xFF), (0x400, 0x4FF), (0x2000, 0x202F), (0xFEFF, 0xFFFF),
          (0x1F600, 0x1F64F)]


def random_text(random, longest):
    return "".join(chr(random.randint(*random.choice(RANGES))) for _ in range(random.randint(0, longest)))
