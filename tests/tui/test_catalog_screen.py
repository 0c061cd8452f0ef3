import pytest

from breakeven.engine.running import actions
from breakeven.scenarios.catalog import built_in_catalogs, resolve
from breakeven.scenarios.errors import ScenarioError
from breakeven.store import queue
from breakeven.tui.filtering import derived_of, parse_filter, settings_of


def matching(text):
    facts = {s.name: settings_of(s) | derived_of(s) for s in built_in_catalogs()["exploratory"].scenarios}
    holds = parse_filter(text, list(facts["E-1"]))
    return [name for name, own in facts.items() if holds(name, own)]


def test_a_filter_takes_words_and_settings():
    scenarios = built_in_catalogs()["exploratory"].scenarios
    expected = [s.name for s in scenarios if s.data.outcome_variance < 0.1 and s.data.interaction_depth >= 2]
    assert matching("variance < 0.1 depth>=2") == expected != []
    assert matching("e-21 effects=10,5,3") == ["E-21"]
    with pytest.raises(ScenarioError, match="No setting is named varaince"):
        matching("varaince=1")


async def test_enter_twice_queues_a_first_run_and_its_curves_fill_in(using, store, engines, put, race):
    async with using() as user:
        assert "Not run yet. Press enter" in user.prose
        assert "5,250 of 5,250 fits missing: about" in await user.press("enter")
        assert not store.exists()
        await user.press("enter")
        assert [job.scenarios for job in queue.jobs(store)] == [["E-21"]]
        assert engines == [store]
        assert "Run 1 is queued" in await user.poll()
        put(resolve(["E-21"]), race("E-21"))
        await user.poll()
        assert "random_forest 0.870" in user.prose


async def test_marked_scenarios_are_queued_with_the_chosen_design(using, store):
    async with using() as user:
        await user.press("slash")
        assert "of 138 listed" in await user.paste("effects=10,5,3 order=1")
        await user.press("enter", "a", "r")
        assert "sizes cannot take 'x'" in await user.paste("x")
        await user.press("enter")
        assert queue.jobs(store) == []
        await user.press("backspace")
        await user.paste("16,36")
        assert "Queue: no engine" in await user.press("shift+tab", "space", "enter")
    [job] = actions.status(store).jobs
    assert job.scenarios == matching("effects=10,5,3 order=1")
    choices = queue.request_of(store, job)["choices"]
    assert choices["sizes"] == [16, 36]
    assert set(choices["methods"]) == {"logistic", "lasso", "knn", "random_forest"}


async def test_progress_and_patterns_are_listed_and_the_palette_opens_a_scenario(using, studied):
    async with using(size=(160, 40)) as user:
        assert "E-21 <1% F? D" in user.prose
        assert "E-21: accuracy at threshold 0.5" in user.screen
        assert "D-1 " in await user.press("c")
        assert "Filter by words or by settings" in await user.press("question_mark")
        await user.press("escape", "ctrl+p")
        await user.paste("E-84")
        await user.press("enter")
        assert (user.app.current_mode, user.app.session.current) == ("Results", "E-84")
