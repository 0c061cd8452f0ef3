from breakeven.store import reading
from breakeven.store.census import CROSSED_MEASURES, take_census
from breakeven.store.measures import MEASURES


async def test_each_table_leads_to_its_scenarios(using, studied):
    async with using() as user:
        screen = await user.press("4")
        assert "2 labelled, 2 provisionally" in screen and "Pattern F: 2 scenarios" in screen
        assert "accuracy F, sensitivity F: 2 scenarios" in await user.press("v")
        assert "accuracy F, sensitivity G: 0 scenarios" in await user.press("right")
        await user.press("left", "enter", "down", "enter")
        assert (user.app.current_mode, user.app.session.current) == ("Results", "E-84")
        assert "0 of 2 have the published pattern" in await user.press("escape", "v")
        await user.press("v")
        assert "E-84 D-1 F = F ?" in user.prose
        assert "D-1 accuracy" in await user.press("enter")


def test_the_census_agrees_with_the_views(store, studied, rows):
    with reading.connect_published(store) as db:
        census = take_census(db, MEASURES)
    assert {name for cell in census.confusion for name in (cell.measure_a, cell.measure_b)} == set(CROSSED_MEASURES)
    for found, view in (
        (census.labels, "patterns"),
        (census.confusion, "pattern_confusion"),
        (census.pairs, "pattern_pairs"),
        (census.typical, "typical_scenarios"),
    ):
        assert set(found) == set(rows(f"SELECT {', '.join(found[0]._fields)} FROM {view}"))
