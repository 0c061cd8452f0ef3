"""The interactions that a Boolean rule stands for: its prime implicants, with cut points left out."""

from breakeven.scenarios.base import Conditions
from breakeven.scenarios.expressions import COMPARISONS, LOGIC, Kinds, Node, is_condition, parse, point_at
from breakeven.scenarios.implicants import prime_implicants

MOST_CONDITIONS = 14
_MIRRORED = {"<": ">", "<=": ">=", ">": "<", ">=": "<=", "==": "==", "!=": "!="}
Atom = tuple[str, float | None]  # a covariate, and its cut if it is continuous


def true_terms(rule: str, kinds: Kinds) -> list[Conditions]:
    """Raises ValueError with a message that points at the place."""
    root = parse(rule, kinds)
    atoms: list[Atom] = []
    rows = 1 << MOST_CONDITIONS
    always = (1 << rows) - 1

    def table(node: Node) -> int:
        if node.kind in LOGIC:
            first, *other = map(table, node.parts)
            return always ^ first if not other else first & other[0] if node.kind == "and" else first | other[0]
        atom, is_high = _literal(node, rule, kinds)
        if atom not in atoms and len(atoms) == MOST_CONDITIONS:
            point_at(rule, node.at, f"a rule can have up to {MOST_CONDITIONS} different conditions")
        if atom not in atoms:
            atoms.append(atom)
        low = always // ((1 << (1 << atoms.index(atom))) + 1)  # the rows in which the atom's bit is 0
        return always ^ low if is_high else low

    whole = table(root)
    terms = []
    for implicant in prime_implicants(whole & ((1 << (1 << len(atoms))) - 1), len(atoms)):
        term = list(dict.fromkeys((atoms[place][0], is_high) for place, is_high in implicant))
        if term not in terms:
            terms.append(term)
    if terms in ([], [[]]):
        raise ValueError(f"it is {'always' if terms else 'never'} true. Change it.")
    return terms


def _literal(node: Node, rule: str, kinds: Kinds) -> tuple[Atom, bool]:
    if node.kind == "covariate" and is_condition(node, kinds):
        return (node.value, None), True
    if node.kind in COMPARISONS:
        (covariate, number) = node.parts
        sign = node.kind
        if covariate.kind == "number":
            covariate, number = number, covariate
            sign = _MIRRORED[sign]
        if (covariate.kind, number.kind) == ("covariate", "number"):
            kind = kinds[covariate.value]
            holds = COMPARISONS[sign]
            if not isinstance(kind, str):
                return (f"{covariate.value}={kind[number.value]}", None), sign == "=="
            if is_condition(covariate, kinds) and holds(1, number.value) != holds(0, number.value):
                return (covariate.value, None), holds(1, number.value)
            if not is_condition(covariate, kinds) and sign not in ("==", "!="):
                return (covariate.value, number.value), sign[0] == ">"
    return point_at(rule, node.at, "a condition is a binary covariate, or a covariate and a cut such as x >= 0.5")
