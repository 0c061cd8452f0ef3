"""What the store needs in order to show fits under a scenario's name."""

from collections.abc import Sequence
from typing import Any

from breakeven.engine.measures import ceiling_key
from breakeven.engine.study.arms import Arm
from breakeven.scenarios.identity import identity
from breakeven.scenarios.sources.real import RealData
from breakeven.scenarios.spec import Design, Scenario


def definition_of(scenario: Scenario, arms: dict[str, Arm], asked: Sequence[Design] = ()) -> dict[str, Any]:
    """Build a row of the table `definitions`, less its run, revision and request.

    `asked` is what the run asks for, if that is not the scenario's own design.
    """
    data = scenario.data
    design = scenario.design
    row = {
        "scenario": scenario.name,
        "catalog": scenario.catalog,
        "data_key": data.key,
        "scoring_key": ceiling_key(scenario.scoring),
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
                "finds_interactions": arm.method.finds_interactions,
                "plain": arm.method.plain,
                "penalised": arm.method.penalised,
            }
            for arm in arms.values()
        ],
        "published": [{"measure": measure, "pattern": label} for measure, label in scenario.published.items()],
        "spec": scenario.model_dump_json(),
        "margin": scenario.margin,
        "built_in": not scenario.folder,
    }
    grids = [
        {
            "method": name,
            "method_key": arms[name].key,
            "sizes": sorted(grid.sizes),
            "seeds": sorted(grid.seeds),
            "replications": grid.replications,
        }
        for grid in asked or [design]
        for name in sorted(grid.methods)
    ]
    # DuckDB 1.0 cannot read a list column without any element. The view `current_definitions` undoes this.
    filled = {name: row.get(name) or [None] for name in ("effects", "distinct_coefficients", "factors", "published")}
    filled["true_terms"] = row.get("true_terms") or [[None]]
    counts = {  # these follow from the rest, so they are no part of the fingerprint
        "width": data.width if row.get("covariates") else None,
        "data_events": data.counts[0] if isinstance(data, RealData) and not data.stand_in else None,
    }
    return row | filled | counts | {"fingerprint": identity(row), "asked": grids}
