"""Pieces of the sentences that are shown to users."""

from collections.abc import Iterable

_MOST_LISTED = 8


def counted(count: int, noun: str) -> str:
    """Such as "1 row" or "2,000 rows"."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def joined(parts: Iterable[str]) -> str:
    """Such as "a, b and c". A long list is cut short."""
    shown = list(parts)
    if len(shown) > _MOST_LISTED:
        shown[_MOST_LISTED - 1 :] = [f"{len(shown) - _MOST_LISTED + 1:,} more"]
    return " and ".join(filter(None, [", ".join(shown[:-1]), *shown[-1:]]))


def listed(names: Iterable[str]) -> str:
    return joined(f"{name!r:.60}" for name in names)
