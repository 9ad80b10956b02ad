"""Numbers in sentences."""

from corrigo.model import Feedback, Subject

MOST_NAMED = 6


def about(count: float, noun: str = "") -> str:
    """An estimate to two significant digits, such as "about 1,200 wrong pairs"."""
    if count < 0.95:
        return f"less than one {noun}".strip()
    rounded = round(float(f"{count:.2g}"))
    return f"about {rounded:,} {noun}{'s' * (bool(noun) and rounded != 1)}".strip()


def entry_text(entry: Feedback) -> str:
    match entry.action, entry.subject:
        case "separate", (left, right):
            return f"separate {_listed(left)} from {_listed(right)}"
        case "group", (together, apart):
            return f"link {_listed(together)}, but not {_listed(apart)}"
        case "prefer", (column,):
            source, newest = entry.value
            ways = [f"from {source}"] * (source is not None) + [
                "newest" if newest is True else f"newest by {newest}"
            ] * bool(newest)
            return f"prefer {column}: {', then '.join(ways) or 'the best backed'}"
        case "answer", _:
            return f"{_listed(entry.subject)}: {entry.value}"
    return f"{entry.action} {_listed(entry.subject)}" + ("" if entry.value is None else f": {entry.value}")


def _listed(names: Subject) -> str:
    more = f" and {len(names) - MOST_NAMED:,} more" if len(names) > MOST_NAMED else ""
    return ", ".join(map(str, names[:MOST_NAMED])) + more


def percent(chance: float) -> str:
    return "under 1%" if chance < 0.01 else "over 99%" if chance > 0.99 else f"{chance:.0%}"
