import random
from itertools import product

import pytest

from breakeven.scenarios.implicants import prime_implicants


@pytest.mark.parametrize("variables", range(6))
def test_prime_implicants_are_the_minimal_terms_that_the_truth_table_allows(variables):
    generator, rows = random.Random(variables), range(2**variables)
    terms = [
        frozenset((j, value) for j, value in enumerate(values) if value is not None)
        for values in product((None, False, True), repeat=variables)
    ]
    for density in [0, 1, *(generator.random() for _ in range(30))]:
        true = {row for row in rows if generator.random() < density}
        implying = {t for t in terms if all(r in true for r in rows if all(r >> j & 1 == v for j, v in t))}
        minimal = {term for term in implying if not any(term - {condition} in implying for condition in term)}
        found = prime_implicants(sum(1 << row for row in true), variables)
        assert sorted(found) == sorted(tuple(sorted(term)) for term in minimal)
