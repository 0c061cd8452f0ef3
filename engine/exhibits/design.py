"""The methods, sizes, seeds and replications that are stored, which may not be all that were planned."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from breakeven.engine.analysis.results import Studies
from breakeven.engine.exhibits.exhibit import Exhibit, which
from breakeven.engine.render.parts import Table
from breakeven.store.rows import Block

MOST_BLOCKS = 6


def ranges(numbers: Sequence[int]) -> list[str]:
    """Write 1, 2, 3, 7 as 1-3 and 7."""
    runs = ([n for _, n in run] for _, run in groupby(enumerate(numbers), lambda pair: pair[1] - pair[0]))
    return [f"{run[0]}-{run[-1]}" if len(run) > 1 else str(run[0]) for run in runs]


def few_blocks(blocks: Sequence[Block]) -> tuple[Block, ...]:
    """Give the blocks or, if a run was stopped at a ragged edge, one that encloses them and is not whole."""
    sizes = [n for block in blocks for n in block.sizes]
    differ_by_size_alone = len(sizes) == len(set(sizes)) and len({block.methods for block in blocks}) == 1
    if (len(blocks) <= MOST_BLOCKS or differ_by_size_alone) and all(block.whole for block in blocks):
        return tuple(blocks)
    return (
        Block(
            tuple(sorted({method for block in blocks for method in block.methods})),
            tuple(sorted({n for block in blocks for n in block.sizes})),
            tuple(sorted({seed for block in blocks for seed in block.seeds})),
            max(block.replications for block in blocks),
            whole=False,
        ),
    )


def _tables(studies: Studies) -> Iterator[Table]:
    alike: dict[Block, list[str]] = {}
    for study in studies:
        for block in few_blocks(study.blocks):
            alike.setdefault(block, []).append(study.name)
    columns = ["scenarios", "methods", "training sizes", "seeds", "replications", "combinations stored"]
    rows = [
        [
            which(studies, names),
            ", ".join(block.methods),
            "; ".join(f"{n:,}" for n in block.sizes),
            ", ".join(ranges(block.seeds)).replace("-", "–"),
            f"{block.replications:,}" if block.whole else f"up to {block.replications:,}",
            "all" if block.whole else "only some",
        ]
        for block, names in alike.items()
    ]
    note = "A seed fixes a test set. Replications are the training samples drawn for each seed and size."
    table = Table("The fits that are stored", columns, rows, note)
    yield table if len(studies) > 1 else table.without("scenarios")


DESIGN = Exhibit(
    name="design", tables=_tables, about_tables="The methods, sizes, seeds and replications that are stored"
)
