"""What the store needs in order to show fits under a scenario's name."""

from typing import Any

from engine.arms import Arm
from scenarios.identity import identity
from scenarios.spec import Scenario


def definition_of(scenario: Scenario, arms: dict[str, Arm]) -> dict[str, Any]:
    """A row of the table `definitions`, less its run and revision."""
    data, design = scenario.data, scenario.design
    row = {
        "scenario": scenario.name,
        "catalog": scenario.catalog,
        "data_key": data.key,
        "scoring_key": scenario.scoring.key,
        **data.facts(),
        "formula_order": scenario.formula_order,
        "headline": scenario.headline,
        "threshold": scenario.scoring.threshold,
        "same_settings_as": scenario.same_settings_as,
        "source": data.estimand,
        "factors": [{"name": name, "value": value} for name, value in scenario.factors.items()],
        "sizes": design.sizes,
        "seeds": design.seeds,
        "replications": design.replications,
        "methods": [
            {
                "method": arm.name,
                "learner": arm.learner,
                "family": arm.family,
                "method_key": arm.key,
                "in_design": arm.name in design.methods,
                "settings": arm.settings.model_dump_json(exclude_none=True),
            }
            for arm in arms.values()
        ],
        "published": [{"measure": measure, "pattern": label} for measure, label in scenario.published.items()],
        "spec": scenario.model_dump_json(),
    }
    # DuckDB 1.0 cannot read a list column without any element. The view `current_definitions` undoes this.
    filled = {name: row.get(name) or [None] for name in ("effects", "distinct_coefficients", "factors", "published")}
    return row | filled | {"true_terms": row.get("true_terms") or [[None]], "fingerprint": identity(row)}
