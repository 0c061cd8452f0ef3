"""Net benefit at the scenario's threshold."""

from breakeven.store.measures.contract import Floats, Measure, ScoredRows, influence_on_mean


def compute(rows: ScoredRows) -> float:
    """Give the net benefit of treating the rows that are labelled positive."""
    counts = rows.confusion
    harm = counts.false_positives * rows.threshold / (1 - rows.threshold)
    return (counts.true_positives - harm) / rows.count


def influence(rows: ScoredRows) -> Floats:
    """Give each row's influence on the net benefit."""
    harm = rows.threshold / (1 - rows.threshold)
    return influence_on_mean(rows.labels.astype(float) * (rows.y - harm * ~rows.y))


MEASURE = Measure(
    name="net_benefit",
    title="net benefit",
    definition="true positives less false positives weighted by the threshold's odds, per test row",
    better="higher",
    uses_threshold=True,
    compute=compute,
    influence=influence,
    margin=0.005,
)
