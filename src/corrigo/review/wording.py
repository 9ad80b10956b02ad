"""Numbers in sentences."""


def about(count: float, noun: str = "") -> str:
    """An estimate to two significant digits, such as "about 1,200 wrong pairs"."""
    if count < 0.95:
        return f"less than one {noun}".strip()
    rounded = round(float(f"{count:.2g}"))
    return f"about {rounded:,} {noun}{'s' * (bool(noun) and rounded != 1)}".strip()
