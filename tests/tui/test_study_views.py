from breakeven.scenarios.catalog import resolve
from breakeven.scenarios.spec import Design
from breakeven.store.measures import MEASURES
from breakeven.tui.session import OpenResults


async def opening(user, name, beside=None):
    user.app.post_message(OpenResults(name, beside=beside))
    await user.settle()
    await user.settle()
    return user.screen


def tree_fits(name, sizes):
    term = [{"covariate": each, "high": True, "cut": 0.5} for each in ("X1", "X2")]
    return [
        (name, "cart", n, seed, 1, {"auc": 0.6, "terms": [term], "model": f"[b]tree {n}/{seed}"})
        for n in sizes
        for seed in (1, 2)
    ]


async def test_interactions_open_on_their_recovery(using, put):
    put(resolve(["OR-2", "OR-8"]), tree_fits("OR-2", (200, 500)) + tree_fits("OR-8", (200, 500)))
    async with using() as user:
        screen = await opening(user, "OR-2", beside="OR-8")
        assert "Recovery of X1 high and X2 high by n, fair rule" in screen and screen.count("┌") == 2
        assert "Answer" not in screen
        assert "strict rule (2 of 4)" in await user.press("t", "f")
        assert "Stray terms" in await user.press("t", "t")
        assert "100.0" in await user.press("pagedown")
        assert "[b]tree 500/1" in await user.press("w")
        assert "[b]tree 200/2" in await user.press("s", "comma")


async def test_without_a_truth_the_found_terms_are_listed(using, put):
    [drawn] = resolve(["E-21"])
    scenario = drawn.model_copy(update={"name": "trees", "design": Design(methods=("cart",), sizes=(50, 100))})
    put([scenario], tree_fits("trees", (50, 100)))
    async with using() as user:
        await opening(user, "trees")
        assert "cart 100 2 of 2 X1 high and X2 high" in user.prose


async def test_real_data_open_on_splits_and_get_odds_ratios(using, put):
    [scenario] = resolve(["neurology-simulated"])
    [n] = scenario.design.sizes
    put([scenario], [(scenario.name, "logistic", n, s, 1, dict.fromkeys(MEASURES, s / 10)) for s in (1, 2, 6)])
    async with using() as user:
        assert "Curves" not in await opening(user, scenario.name)
        assert "logistic 0.20 0.10–0.60" in user.prose
        assert "1 − specificity" in await user.press("v")
        assert "has no odds ratios yet" in await user.press("v", "v")
        await user.press("i")
        assert "odds ratios with 95% Wald intervals" in await user.poll()


async def test_a_failure_to_compute_odds_ratios_is_one_line(using, store):
    async with using() as user:
        await opening(user, "neurology-simulated")
        assert "has no odds ratios yet" in await user.press("v", "v", "v")
        store.path.write_text("not a database")
        await user.press("i")
        assert "is not a Breakeven store" in user.prose and "Traceback" not in user.screen
