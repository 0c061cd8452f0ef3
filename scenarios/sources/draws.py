"""The draws that a population needs, made from a Mersenne Twister exactly as R makes them."""

import numpy as np
from numpy.typing import NDArray


def seeded_as_r(seed: int) -> np.random.MT19937:
    """Give the generator in the state that R's `set.seed(seed)` leaves."""
    scrambled = []
    for _ in range(51 + 624):
        seed = (69069 * seed + 1) % 2**32
        scrambled.append(seed)
    twister = np.random.MT19937(0)
    twister.state = {
        "bit_generator": "MT19937",
        "state": {"key": np.array(scrambled[51:], np.uint32), "pos": 624},
    }
    return twister


class Draws:
    """R's `runif`, `rnorm`, `rbinom(size = 1)` and `sample`, each using up as many numbers as in R."""

    def __init__(self, twister: np.random.MT19937) -> None:
        self._twister = twister

    def uniform(self, count: int) -> NDArray[np.float64]:
        """Draw as R's `runif` does, so never exactly 0 or 1."""
        return np.maximum(self._twister.random_raw(count), 0.5) * 2.0**-32

    def normal(self, count: int) -> NDArray[np.float64]:
        """Draw as R's `rnorm` does: by inversion, from two uniforms each."""
        from scipy.special import ndtri

        coarse, fine = self.uniform(2 * count).reshape(count, 2).T
        return ndtri((np.floor(2**27 * coarse) + fine) / 2**27)

    def bernoulli(self, risks: NDArray[np.float64]) -> NDArray[np.bool_]:
        """Draw as R's `rbinom` does for one trial. A risk of 0 or 1 uses up no uniform."""
        outcomes = risks == 1
        uncertain = (risks > 0) & ~outcomes
        p = risks[uncertain]
        outcomes[uncertain] = (self.uniform(len(p)) >= 1 - np.minimum(p, 1 - p)) ^ (p > 0.5)
        return outcomes

    def index_below(self, limit: int) -> int:
        """Draw an index as R's `sample` does: take enough bits, and reject those that come out too large."""
        bits = (limit - 1).bit_length()
        while True:
            index = 0
            for chunk in self.uniform(bits // 16 + 1):
                index = index << 16 | int(65536 * chunk)
            index &= (1 << bits) - 1
            if index < limit:
                return index

    def sample(self, count: int, limit: int) -> list[int]:
        """`count` distinct numbers below `limit`, in memory that grows with `count` alone."""
        moved: dict[int, int] = {}
        taken = []
        for last in range(limit - 1, limit - 1 - count, -1):
            index = self.index_below(last + 1)
            taken.append(moved.get(index, index))
            moved[index] = moved.get(last, last)
        return taken
