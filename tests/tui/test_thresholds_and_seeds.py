"""Every display says at which threshold a measure is taken, and which points rest on fewer seeds."""

import pytest

from breakeven.engine.analysis.results import StudyResults, open_studies
from breakeven.engine.exhibits import answer, curves, differences
from breakeven.engine.exhibits.catalog import answers_table
from breakeven.engine.publishing import summary
from breakeven.engine.render import documents, figures
from breakeven.scenarios.catalog import resolve
from breakeven.store import reading
from breakeven.store.measures import MEASURES
from breakeven.tui.session import OpenResults

[E21] = resolve(["E-21"])
MINE = E21.model_copy(
    update={
        "name": "mine",
        "catalog": "own",
        "headline": "auc",
        "published": {},
        "scoring": E21.scoring.model_copy(update={"threshold": 0.15}),
    }
)
MARK_MEANING = "† marks a value from only 5 seeds; the others have 8."


@pytest.fixture
def ragged(put):
    """The middle size has five seeds, and the others eight."""
    fits = [
        ("mine", method, n, seed, 1, dict.fromkeys(MEASURES, level + n / 5000 + seed / 100))
        for method, level in (("logistic", 0.7), ("random_forest", 0.85))
        for n, seeds in ((16, 8), (64, 5), (256, 8))
        for seed in range(1, seeds + 1)
    ]
    put([MINE], fits)


def shown(db, measure):
    return [
        part.plain for part in summary.study_texts(StudyResults(db, MINE, measure), 100, log_sizes=True, table=True)
    ]


def test_the_threshold_is_stated_where_a_measure_depends_on_it(store, ragged):
    with reading.connect(store) as db:
        for measure, depends in (("net_benefit", True), ("auc", False)):
            studies, parts = open_studies(db, ["mine"], measure), shown(db, measure)
            texts = [
                *(part for part in parts if part.startswith(("\nMean", "\nAdvantage"))),
                answer.headline(studies[0]),
                answers_table(studies.catalog).title,
                next(curves.tables(studies)).title,
                curves.chart(studies).caption,
                differences.chart(studies).caption,
            ]
            assert ["at threshold 0.15" in text for text in texts] == [depends] * 8
            assert summary.as_json(studies[0])["threshold"] == 0.15


def test_points_on_fewer_seeds_are_marked_in_the_terminal_and_in_print(store, ragged):
    with reading.connect(store) as db:
        parts, studies = shown(db, "auc"), open_studies(db, ["mine"])
        [drawn] = [part for part in parts if "┌" in part]
        assert drawn.count("†") == 2
        assert sum(MARK_MEANING in part for part in parts) == 3  # under the chart, the means and the differences
        marked = [line.split()[0] for part in parts if "──  " in part for line in part.split("\n") if "†" in line]
        assert marked == ["64", "64†"]
        assert r"64\dag{}" in documents.latex(differences.DIFFERENCES.filled_tables(studies))
        for draw, rings in ((curves.chart, 2), (differences.chart, 1)):
            figure, caption = figures.figure_of(draw(studies)), figures.caption_of(draw(studies))
            ringed = [list(line.get_xdata()) for line in figure.axes[0].lines if line.get_markerfacecolor() == "none"]
            assert ringed == [[64]] * rings and "A ring marks" in caption


def test_calibration_is_published_as_medians_beside_means(store, ragged):
    with reading.connect(store) as db:
        studies = open_studies(db, ["mine"], "calibration_slope")
        assert next(curves.tables(studies)).columns[2:4] == ["median", "mean ±SE"]
        assert figures.image_of(curves.chart(studies), "svg").caption.startswith("Median calibration slope")


async def test_the_results_screen_states_both(using, ragged):
    async with using() as user:
        user.app.post_message(OpenResults("mine", "net_benefit"))
        await user.settle()
        await user.settle()
        assert "net_benefit at threshold 0.15 by log n" in user.screen and MARK_MEANING in user.screen
        assert "in net benefit at threshold 0.15" in user.prose
        for _ in user.app.screen.views:
            if user.app.screen.view.TITLE != "Table":
                await user.press("v")
        assert "net_benefit at threshold 0.15" in user.screen and "† fewer seeds" in user.screen
        assert user.screen.count("†") == 3


async def test_patterns_follow_each_catalogs_headline_until_a_measure_is_chosen(using, ragged, studied):
    async with using() as user:
        assert "Accuracy at threshold 0.5" in await user.press("4")
        screen = await user.press("c", "c")
        assert "own · auc" in screen and "threshold" not in screen.partition("settings")[0]
        assert "Accuracy, sensitivity and specificity at threshold 0.15" in await user.press("v")
        await user.press("m", *"brier", "enter", "c")
        assert user.app.screen.subject == (["exploratory"], "brier")


async def test_patterns_open_on_the_headline_of_the_only_stored_catalog(using, ragged):
    async with using() as user:
        assert "own · auc" in await user.press("4")
