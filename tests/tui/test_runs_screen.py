from dataclasses import replace

from breakeven.engine.running import actions
from breakeven.engine.study.request import RunRequest
from breakeven.scenarios.catalog import resolve
from breakeven.store import queue


def queued(store, *names):
    return [actions.submit(store, RunRequest(resolve([name])), "test") for name in names]


async def test_runs_are_reordered_paused_resumed_and_cancelled(using, store):
    def states():
        return [(job.title, job.state) for job in queue.jobs(store)]

    async with using() as user:
        assert "Nothing has been queued. Press" in await user.press("2")
        queued(store, "E-1", "E-2", "E-3")
        await user.poll()
        await user.press("end", "t", "minus", "p")
        assert states() == [("E-1", "queued"), ("E-3", "paused"), ("E-2", "queued")]
        await user.press("r", "up", "x")
        assert states() == [("E-1", "cancelled"), ("E-3", "queued"), ("E-2", "queued")]


async def test_a_live_run_shows_its_pace_and_a_dead_engine_is_reported(using, store, put, race):
    job = actions.submit(store, RunRequest(resolve(["E-20", "E-21"])), "test")
    put(resolve(["E-20", "E-21"]), race("E-21"))
    queue.change(store, job.id, state="running")
    queue.beat(store, replace(job, state="running", total=1000, done=250, failed=3, elapsed=10, seconds_left=30))
    async with using() as user:
        assert "E-21: accuracy at threshold 0.5" in await user.press("2")
        assert "25% 25 30 s 3" in user.prose
        queue.fall_silent(store)
        await user.poll()
        assert "The engine died. Press r to resume it." in user.prose


async def test_fits_left_in_the_spool_are_published_once_and_start_no_run(
    using, store, engines, put, race, monkeypatch
):
    published = []
    monkeypatch.setattr(actions, "start_publishing", published.append)
    put(resolve(["E-21"]), race("E-21"), publish=False)
    async with using() as user:
        await user.poll()
        await user.poll()
    assert (published, engines) == ([store], [])
