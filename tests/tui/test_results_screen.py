import re

from breakeven.engine.render import chart
from breakeven.engine.study.arms import arms_of
from breakeven.scenarios.catalog import resolve
from breakeven.store.writing import publisher, spool


async def test_curves_are_explained_and_adjusted(using, studied, store):
    [scenario] = resolve(["E-21"])
    ceiling = {"data_key": scenario.data.key, "scoring_key": scenario.scoring.key, "seed": 1, "accuracy": 0.9}
    spool.append(store, populations=[ceiling])
    publisher.publish(store)
    async with using() as user:
        plain = await user.press("enter")
        assert (
            "Pattern F (provisional): the means favour regression at first" in user.prose
            and "No verdict from 2" in plain
        )
        assert re.search(r"lead L⠒+L⠒+▄+F", plain)
        assert re.search(r"ceiling +0.900", plain) and "╌" * 20 in plain
        assert re.search(r"n = 64 .*logistic +0.770", await user.press("left"), re.DOTALL)
        assert "░" not in plain and "░" in await user.press("e")
        assert "seeds of logistic" in await user.press("s")
        assert "±SE by n" in await user.press("l")
        assert "Every method is hidden" in await user.press("space", "down", "space")
        assert "sensitivity at threshold 0.5 ±SE" in await user.press("b", "m")


async def test_every_view_and_the_fits_behind_a_point(using, studied):
    async with using() as user:
        await user.press("enter", "v", "v")
        assert "256 0.780 ±0.010 0.870 ±0.010*" in user.prose
        assert "E-21: random_forest at n = 64" in await user.press("up", "right", "enter")
        assert "2 fits. mtry: 3 (×2)." in user.prose and "3 1 0.7500 3 ok" in user.prose
        await user.press("escape")
        for title in ("1 − specificity, n = 64", "predicted risk, n = 64"):
            screen = await user.press("v")
            assert title in screen and "┤" in screen
        assert "No fit has failed" in await user.press("v")


async def test_two_scenarios_stand_side_by_side_at_any_size(using, studied):
    async with using() as user:
        await user.press("enter", "c")
        await user.paste("e-84")
        assert re.search(r"▸ E-21 accuracy.*E-84 accuracy", await user.press("enter"))
        for size in ((160, 50), (30, 8), (80, 24)):
            await user.pilot.resize_terminal(*size)
            await user.settle()
            assert size[0] == 30 or re.search("┌─+┐ *.*┌─+┐", user.screen)
        assert "E-84: logistic at n = 256" in await user.press("x", "enter")


async def test_a_dozen_methods_fit_a_small_terminal(using, put, race):
    [scenario] = resolve(["E-21"])
    methods = list(arms_of(scenario))
    put([scenario], race("E-21", methods))
    async with using() as user:
        first, scrolled = await user.press("enter"), await user.press(*["down"] * (len(methods) - 1))
        assert sum(name in first for name in methods) >= 12
        assert all(name in first + scrolled for name in methods)


def test_lines_that_are_flat_huge_or_one_point_are_drawn():
    style = chart.Style("ml", 166, "K")
    for x, y in (([5], [0.0]), ([1, 2], [1e299, 1e299]), ([1e-200, 2e-200], [-1e-200, 1e-200]), ([1e18] * 2, [1, 2])):
        assert "K" in chart.draw([chart.Line("k", style, x, y)], 60, 12, round_x=True).plain
