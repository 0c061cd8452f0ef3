"""Find rows of one patient that no identifier marks: stacked imputations, repeat visits, copies with a change.

This is record linkage after Fellegi and Sunter. A pair's score adds up, over the columns, the log of how much likelier
its closeness is for one patient than for two. Which columns stay, drift or change is learnt from the best matches of
some probe rows. Correlated columns raise the scores of strangers too, so a high score alone proves nothing: a patient's
rows must stand apart from the next best matches.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from breakeven.scenarios.tables.model import Codes, Floats, Mask
from breakeven.scenarios.tables.traits import Trait, evidence_of_fewer, linked

BINS = 255
# Two values are equal, or have up to one of these shares of the rows between them, or more, or one is missing.
STEPS = np.array([1 / 64, 1 / 32, 1 / 16, 1 / 8, 1 / 4, 1 / 2])
EQUAL = 0
FAR = len(STEPS) + 1
UNKNOWN = len(STEPS) + 2
UNIT = 8  # scores are whole numbers, in eighths of a natural logarithm
FEWEST_ROWS = 40
FEWEST_MATCHES = 10
MOST_MATCHES = 110  # for each probe, which leaves room for 100 imputations
RUNNERS_UP = 3
ANY_CHANGE = 0.08  # how often even a fixed column may differ, through a typing error or an imputation
ROUNDS = 4
PASSES = 32


@dataclass(frozen=True, eq=False)
class Binned:
    """A trait in few enough bins for tables that have an entry for each pair of them."""

    trait: Trait
    closeness: Codes  # bins by bins
    by_chance: Floats  # how often unrelated rows have each closeness

    @classmethod
    def of(cls, trait: Trait) -> "Binned":
        """Merge a trait's values into bins by rank if it has too many, and tabulate how close each pair of bins is."""
        if trait.missing > BINS:
            bins = np.append(np.unique((trait.ranks[:-1] * BINS).astype(int), return_inverse=True)[1], 0)
            bins[-1] = bins.max() + 1
            trait = Trait(bins[trait.codes], np.bincount(bins, trait.shares).astype(float), trait.is_ordered)
        closeness = np.full((len(trait.shares),) * 2, FAR)
        if trait.is_ordered:
            closeness = 1 + np.searchsorted(STEPS, np.abs(trait.ranks[:, None] - trait.ranks))
        np.fill_diagonal(closeness, EQUAL)
        closeness[-1, :] = closeness[:, -1] = UNKNOWN
        by_chance = np.bincount(closeness.ravel(), np.outer(trait.shares, trait.shares).ravel())[:UNKNOWN]
        return cls(trait, closeness, by_chance / by_chance.sum())

    def counts(self, one: Codes, other: Codes) -> Codes:
        """Count the pairs of rows, one from each list, that have each closeness."""
        found = self.closeness[self.trait.codes[one], self.trait.codes[other]]
        return np.bincount(found, minlength=UNKNOWN)[:UNKNOWN]

    def weights(self, one: Codes, other: Codes) -> NDArray[np.int8]:
        """Learn a score for each pair of bins from pairs of rows that are taken for one patient's."""
        possible = self.by_chance > 0
        is_near = possible & (self.by_chance.cumsum() < 0.5)
        is_near[EQUAL] = True
        prior = 0.4 * self.by_chance + 0.25 * is_near / is_near.sum()
        prior[EQUAL] += 0.35
        in_one_patient = self.counts(one, other) + 4 * prior
        in_one_patient = (1 - ANY_CHANGE) * in_one_patient / in_one_patient.sum() + ANY_CHANGE * self.by_chance
        ratios = np.divide(in_one_patient, self.by_chance, out=np.ones(UNKNOWN), where=possible)
        weights = np.rint(UNIT * np.log(np.append(ratios, 1))).astype(np.int8)[self.closeness]
        # To share a rare value says more than to share a common one, unless the column says nothing anyway.
        shares = self.trait.shares[:-1] / self.trait.shares[:-1].sum()
        chance = self.by_chance[EQUAL]
        stays = np.clip((in_one_patient[EQUAL] - chance) / (1 - chance), 0, 1)
        bins = np.arange(len(shares))
        weights[bins, bins] = np.rint(UNIT * np.log(1 - stays + stays / shares))
        return weights


@dataclass(frozen=True, eq=False)
class Matches:
    """These are the probes whose best matches stand apart, with what is on either side of the gap."""

    probes: Codes
    best: Codes
    runners_up: Codes  # probes by RUNNERS_UP
    gaps: Floats
    below: Floats  # the score of the first runner-up
    sizes: Codes  # how many rows are above the gap


class Pairs(NamedTuple):
    """Row `one[i]` and row `other[i]` have `scores[i]`, which is higher the more they look like one patient's."""

    one: Codes
    other: Codes
    scores: Floats


def near_copies(traits: list[Trait], y: Mask) -> Codes:
    """Label each row with the first row of the same patient, or else with itself."""
    rows = len(y)
    traits = [trait for trait in traits if trait.missing > 1]
    if rows < FEWEST_ROWS or len(traits) < 3:
        return np.arange(rows)
    random = np.random.default_rng(0)
    columns = [Binned.of(trait) for trait in traits]
    probes = random.permutation(rows)[: int(np.clip(3e7 / (rows * len(columns)), 128, 600))]
    one = other = probes[:0]
    for _ in range(ROUNDS):
        weights = [column.weights(one, other) for column in columns]
        neighbours, scores = _best_matches(columns, weights, probes)
        believed = max(np.count_nonzero(scores[:, 0] > np.log(rows)), len(probes) // 8)
        chosen = np.argsort(-scores[:, 0], kind="stable")[:believed]
        # The very best match alone would teach that nothing ever changes.
        plausible = np.clip(np.count_nonzero(scores[chosen] > np.log(rows), axis=1), 1, 10)
        one = probes[chosen]
        other = neighbours[chosen, random.integers(plausible)]
    matches = _standing_apart(probes, neighbours, scores, rows)
    if not _are_one_patients(matches, columns, y, len(probes)):
        return np.arange(rows)
    return _joined(_scored_pairs(columns, weights, matches, random), matches, y)


def _best_matches(columns: list[Binned], weights: list[NDArray[np.int8]], probes: Codes) -> tuple[Codes, Floats]:
    """Compare each probe with every row. Give its best matches and their scores, the best first."""
    rows = len(columns[0].trait.codes)
    tables = [
        table[:, column.trait.codes[probes]].astype(np.int16) for column, table in zip(columns, weights, strict=True)
    ]
    scores = np.zeros((len(probes), rows), np.int16)
    for start in range(0, rows, 512):  # a block stays in the processor's cache
        part = slice(start, start + 512)
        block = np.zeros(scores[:, part].T.shape, np.int16)
        for column, table in zip(columns, tables, strict=True):
            block += table.take(column.trait.codes[part], axis=0)
        scores[:, part] = block.T
    scores[np.arange(len(probes)), probes] = np.iinfo(np.int16).min
    most = min(MOST_MATCHES, rows // 8)
    # A score and its row are sorted as one number, so that ties fall the same way on every machine.
    best = np.array([np.partition(each.astype(np.int64) * rows + np.arange(rows), -most)[-most:] for each in scores])
    best = np.sort(best, axis=1)[:, ::-1]
    return best % rows, best // rows / UNIT


def _standing_apart(probes: Codes, neighbours: Codes, scores: Floats, rows: int) -> Matches:
    """Find each probe's last wide gap among scores that a stranger should not reach."""
    drops = (scores[:, :-1] - scores[:, 1:])[:, : 1 - RUNNERS_UP]
    drops[scores[:, :-RUNNERS_UP] < np.log(rows)] = 0
    # Among strangers, the k-th gap is about 1/k as wide as the first.
    last = np.argmax(drops * np.sqrt(np.arange(1, drops.shape[1] + 1)), axis=1)
    gaps = drops[np.arange(len(probes)), last]
    found = np.flatnonzero(gaps >= 2)
    after = last[found, None] + 1 + np.arange(RUNNERS_UP)
    return Matches(
        probes=probes[found],
        best=neighbours[found, 0],
        runners_up=neighbours[found[:, None], after],
        gaps=gaps[found],
        below=scores[found, after[:, 0]],
        sizes=last[found] + 1,
    )


def _are_one_patients(matches: Matches, columns: list[Binned], y: Mask, probes: int) -> bool:
    """Matches are believed if they share the outcome, which had no part in finding them, or stand very far apart."""
    if len(matches.probes) < FEWEST_MATCHES:
        return False
    # Two probes that match each other are one piece of evidence.
    own = y[matches.probes]
    weight = np.where(np.isin(matches.best, matches.probes), 0.5, 1)
    differing = weight @ (y[matches.best] != own)
    expected = weight @ (y[matches.runners_up] != own[:, None]).mean(axis=1)
    steady = sum(_is_steady(column, matches) for column in columns)
    far_apart = np.count_nonzero(matches.gaps >= 5) / probes
    if differing < 0.25 * expected and evidence_of_fewer(differing, expected) > 8:
        return True
    are_few = bool(np.median(matches.sizes) <= 10)  # more rows that share only some columns may be a site's
    return bool(far_apart > 0.55) and are_few and steady >= max(4, len(columns) / 3)


def _is_steady(column: Binned, matches: Matches) -> bool:
    """Say whether the column is much closer in the matches than in unrelated rows."""
    counts = column.counts(matches.probes, matches.best)
    excess = (counts / max(counts.sum(), 1) - column.by_chance).cumsum()[:-1]
    return bool((excess > 0.85 * (1 - column.by_chance.cumsum()[:-1]))[column.by_chance.cumsum()[:-1] < 0.7].any())


def _joined(pairs: Pairs, matches: Matches, y: Mask) -> Codes:
    """Link the pairs from the best down, into sets that are not much larger than a patient's.

    Below the scores that the runners-up reach, it goes on for as long as a band of scores mostly shares the outcome.
    """
    rows = len(y)
    sure = max(np.log(rows), np.quantile(matches.below, 0.9))
    largest = 2 * (np.quantile(matches.sizes, 0.95) + 1)
    labels = np.arange(rows)
    for band in np.unique(np.floor(pairs.scores))[::-1]:
        is_new = (np.floor(pairs.scores) == band) & (labels[pairs.one] != labels[pairs.other])
        one = labels[pairs.one[is_new]]
        other = labels[pairs.other[is_new]]
        first = np.unique(np.minimum(one, other) * rows + np.maximum(one, other), return_index=True)[1]
        differing = np.count_nonzero((y[pairs.one[is_new]] != y[pairs.other[is_new]])[first])
        if band < sure and differing > 1 + 0.6 * len(first) * 2 * y.mean() * (1 - y.mean()):
            break
        labels = _linked_up_to(labels, one[first], other[first], largest)
    return labels


def _linked_up_to(labels: Codes, one: Codes, other: Codes, largest: float) -> Codes:
    """Join sets pair by pair, unless the result would be too large. Else chance links could chain up the whole file."""
    sizes = np.bincount(labels)
    parents: dict[int, int] = {}
    for pair in zip(one.tolist(), other.tolist(), strict=True):
        roots = []
        for label in pair:
            while label in parents:
                label = parents[label]
            roots.append(label)
        first, second = sorted(roots)
        if first != second and sizes[first] + sizes[second] <= largest:
            parents[second] = first
            sizes[first] += sizes[second]
    return linked(labels, np.array(list(parents), np.int64), np.array(list(parents.values()), np.int64))


def _scored_pairs(
    columns: list[Binned], weights: list[NDArray[np.int8]], matches: Matches, random: np.random.Generator
) -> Pairs:
    """Score the rows that come together when the file is sorted in many ways, since all pairs would take too long."""
    rows = len(columns[0].trait.codes)
    codes = np.stack([column.trait.codes for column in columns], axis=1).astype(np.uint8)
    tables = np.zeros((len(columns), BINS + 1, BINS + 1), np.int8)
    for table, own in zip(tables, weights, strict=True):
        table[: len(own), : len(own)] = own
    starts = np.arange(len(columns), dtype=np.int32) * (BINS + 1) ** 2
    cells = [_cell_width(column.trait, matches) for column in columns]
    reach = int(np.clip(4e5 / codes.size, 1, 10))
    found = []
    for _ in range(PASSES):
        order = np.argsort(_sorting_key(columns, cells, random), kind="stable")
        for step in range(1, reach + 1):
            one, other = order[:-step], order[step:]
            found.append(np.minimum(one, other) * rows + np.maximum(one, other))
    keys = np.sort(np.concatenate(found))
    one, other = np.divmod(keys[np.append(True, np.diff(keys) > 0)], rows)
    scores = np.zeros(len(one))
    for start in range(0, len(one), 2048):
        part = slice(start, start + 2048)
        entries = starts + codes[one[part]].astype(np.int32) * (BINS + 1) + codes[other[part]]
        scores[part] = tables.take(entries).sum(axis=1, dtype=np.int32) / UNIT
    is_kept = scores > np.log(rows) - 2
    return Pairs(one[is_kept], other[is_kept], np.minimum(scores[is_kept], np.log(rows) + 40))


def _cell_width(trait: Trait, matches: Matches) -> tuple[float, float]:
    """Choose how coarsely to sort by a column: the width in ranks that parts most strangers for each match parted.

    That ratio is given too, as the column's merit.
    """
    options = []
    for width in (1e-6, *STEPS):
        cells = (trait.ranks / width).astype(int)
        shares = np.bincount(np.unique(cells, return_inverse=True)[1], trait.shares)
        together = np.mean(cells[trait.codes[matches.probes]] == cells[trait.codes[matches.best]])
        options.append((-np.log(shares @ shares) / (0.05 - np.log(together + 1e-9)) + 1e-9, width))
    merit, width = max(options)
    return width, merit


def _sorting_key(columns: list[Binned], cells: list[tuple[float, float]], random: np.random.Generator) -> Floats:
    """Sort by the columns in a random order, in which those of more merit tend to come first."""
    merits = np.array([merit for _, merit in cells])
    key = np.zeros(len(columns[0].trait.codes))
    span = 1
    for index in np.argsort(random.exponential(size=len(cells)) / merits**2):
        trait = columns[index].trait
        (width, _) = cells[index]
        distinct, cell = np.unique((trait.ranks / width + random.random()).astype(int), return_inverse=True)
        key = key * len(distinct) + cell[trait.codes]
        span *= len(distinct)
        if span > 2**44:  # one more column would not be exact in a float
            break
    return key
