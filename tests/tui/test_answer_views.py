import pytest

from breakeven.engine.display import answers
from breakeven.engine.display.catalogs import catalog_table, levels_table
from breakeven.scenarios.catalog import resolve
from breakeven.store import browsing, reading
from breakeven.store.schema import MEASURES

MEANS = {"logistic": (0.70, 0.75, 0.76), "random_forest": (0.60, 0.70, 0.85)}


@pytest.fixture
def answered(put):
    """Six seeds. The forest overtakes in E-21, and stays behind in E-2."""
    fits = [
        (name, method, n, seed, 1, dict.fromkeys(MEASURES, mean + (seed * len(method) % 5) / 1000 - handicap))
        for name in ("E-21", "E-2")
        for method, means in MEANS.items()
        for handicap in [0.2 * (name == "E-2" and method == "random_forest")]
        for n, mean in zip((16, 64, 256), means, strict=True)
        for seed in range(1, 7)
    ]
    put(resolve(["E-21", "E-2"]), fits)


async def test_the_answer_is_that_of_the_command_line(using, answered, store):
    with reading.connect(store) as db:
        answer = answers.answer_of(db, "E-21", "accuracy")
    async with using() as user:
        await user.press("3", "o")
        await user.paste("E-21")
        await user.press("enter")
        assert "leads up to n ≈" in answers.headline(answer) and answers.headline(answer) in user.prose
        assert answers.explain_firmness(answer.firmness) in user.prose
        assert "Splits" not in user.screen and "Recovery" not in user.screen
        assert "░░ 95% band" in await user.press("v")
        assert "95% interval" in await user.press("pagedown")
        assert "Intervals are 95%" in await user.press("end")
        await user.press("V", "o")
        await user.paste("E-2")
        await user.press("enter")
        assert "Logistic regression leads at every size" in user.prose


async def test_settings_lead_to_their_scenarios(using, answered):
    async with using() as user:
        screen = await user.press("4", "V")
        assert "Final gap by interaction_depth" in screen and screen.count("▲") == screen.count("▼") == 2
        assert "Break-even size by interactions, where the means cross (1 of 2)" in await user.press("s", "y")
        assert "ML overtakes" in await user.press("enter")
        await user.press("down", "enter")
        assert (user.app.current_mode, user.app.session.current) == ("Results", "E-21")


def test_reading_drivers_once_changes_no_table(answered, store):
    with reading.connect_published(store) as db:

        def tables():
            return [table(db, "exploratory", "auc") for table in (catalog_table, levels_table)]

        with browsing.drivers_once(db, "exploratory", "auc"):
            once = tables()
        assert once == tables() and all(table.rows for table in once)
