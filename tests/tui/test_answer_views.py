import pytest

from breakeven.engine.analysis.results import open_studies
from breakeven.engine.exhibits import answer, registry
from breakeven.engine.exhibits.exhibit import Exhibit
from breakeven.engine.render.parts import Chart, Panel, Series, Table
from breakeven.scenarios.catalog import resolve
from breakeven.store import reading
from breakeven.store.measures import MEASURES
from breakeven.tui.results import VIEWS, further
from breakeven.tui.screens.results import ResultsPage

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
        [study] = open_studies(db, ["E-21"], "accuracy")
        headline, firmness = answer.verdict(study), answer.explain_firmness(study.firmness)
    async with using() as user:
        await user.press("3", "o")
        await user.paste("E-21")
        await user.press("enter")
        assert "pays off from about" in headline and headline in user.prose
        assert "Splits" not in user.screen and "Recovery" not in user.screen
        assert "░░ 95% band" in await user.press("v")
        assert "95% interval" in await user.press("pagedown")
        await user.press("end")
        assert "Ranges are 95% intervals" in user.prose and firmness in user.prose
        await user.press("V", "o")
        await user.paste("E-2")
        await user.press("enter")
        assert "Regression is enough." in user.prose


async def test_a_key_sets_the_margin(using, answered):
    async with using() as user:
        await user.press("3", "o")
        await user.paste("E-21")
        await user.press("enter", "g", "delete")
        await user.paste("0.2")
        await user.press("enter")
        assert "Regression is enough." in user.prose and "the margin of 0.2" in user.prose
        await user.press("g")
        await user.paste("none")
        await user.press("enter")
        assert "The margin cannot take" in user.prose


async def test_settings_lead_to_their_scenarios(using, answered):
    async with using() as user:
        screen = await user.press("4", "V")
        assert "Final gap by interaction_depth" in screen and screen.count("▲") == screen.count("▼") == 2
        assert "Break-even size by interactions, where the means cross (1 of 2)" in await user.press("s", "y")
        assert "ML pays off" in await user.press("enter")
        await user.press("down", "enter")
        assert (user.app.current_mode, user.app.session.current) == ("Results", "E-21")


async def test_a_new_exhibit_gets_a_tab(using, answered, monkeypatch):
    new = Exhibit(
        name="new_thing",
        chart=lambda _: Chart([Panel([], [Series("logistic", [1, 2], [3, 4])])], "", "across", "Up"),
        tables=lambda studies: [Table("A new table", ["n"], [[n] for n in studies[0].sizes])],
    )
    monkeypatch.setattr(registry, "FURTHER", [new])
    monkeypatch.setattr(ResultsPage, "VIEWS", (*VIEWS, further.view_of(new)))
    async with using() as user:
        screen = await user.press("3", "V")
        assert "Up by across" in screen and "┌" in screen
        assert "A new table" in await user.press("end")
