"""The prime implicants of a Boolean function: the shortest ANDs of conditions that are enough to make it true."""

from functools import lru_cache

Implicant = tuple[tuple[int, bool], ...]  # (variable, is true), by rising variable


def prime_implicants(table: int, variables: int) -> list[Implicant]:
    """Bit i of `table` is the function's value where variable j is bit j of i. Shortest implicants first."""
    return sorted(_primes(table, variables), key=lambda implicant: (len(implicant), implicant))


@lru_cache(maxsize=20_000)
def _primes(table: int, variables: int) -> frozenset[Implicant]:
    """Split on the last variable. A prime without it holds on both halves; any other is a prime of one half alone."""
    if table == 0 or table == (1 << (1 << variables)) - 1:
        return frozenset([()] if table else [])
    last = variables - 1
    low = table & ((1 << (1 << last)) - 1)
    high = table >> (1 << last)
    both = _primes(low & high, last)
    return both | {
        (*prime, (last, is_true))
        for half, is_true in ((low, False), (high, True))
        for prime in _primes(half, last) - both
    }
