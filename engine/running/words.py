"""Estimates, durations and a job's progress in plain words."""

from typing import TYPE_CHECKING

from breakeven.engine.words import counted, prose, some_of
from breakeven.store.queue import Job

if TYPE_CHECKING:  # the app shows progress long before it needs the planner
    from breakeven.engine.running.estimate import Estimate

MORE_SEEDS = "More seeds may follow, where they narrow the answer."
COMPILING = "Compiling kernels. This happens once and takes under a minute."


def duration(seconds: float) -> str:
    """Write a time roughly, in the unit that suits it."""
    if seconds < 90:
        return f"{max(seconds, 1):.0f} s"
    if seconds < 90 * 60:
        return f"{seconds / 60:.0f} min"
    return f"{seconds / 3600:.1f} h" if seconds < 48 * 3600 else f"{seconds / 86400:,.0f} days"


def explain_estimate(estimate: "Estimate") -> str:
    """Say how many fits are missing and how long they take."""
    if not estimate.left_out:
        return _explain_missing(estimate)
    others = _explain_missing(estimate) if estimate.missing else "No other fit is missing."
    return f"{estimate.left_out}\n{others}"


def _explain_missing(estimate: "Estimate") -> str:
    missing = f"{estimate.missing:,} of {counted(estimate.asked, 'fit')} missing"
    if not estimate.missing:
        is_complete = not (estimate.may_add_seeds and estimate.needs_run)
        return f"{missing}: everything is stored." if is_complete else f"{missing}. {MORE_SEEDS}"
    shared = f" ({estimate.shared:,} more are shared between scenarios)" if estimate.shared else ""
    time = f"about {duration(estimate.seconds)} on {counted(estimate.workers, 'worker')}"
    return prose(f"{missing}{shared}: {time}.", MORE_SEEDS if estimate.may_add_seeds else "")


def job_progress(job: Job) -> str:
    """Say how far a job has come."""
    if not job.total:
        return {"done": "nothing was missing", "running": "planning"}.get(job.state, "not started")
    parts = [f"{job.done:,} of {counted(job.total, 'fit')}"]
    if job.failed:
        parts.append(f"{job.failed:,} failed")
    if job.state == "running" and job.done:
        parts.append(f"{job_rate(job)}/s")
    if job.state == "running" and job.seconds_left is not None:
        parts.append(f"about {duration(job.seconds_left)} left")
    return ", ".join(parts)


def watched_progress(job: Job, own: int) -> str:
    """Say how far a job has come, to somebody who waits for the job `own`."""
    text = job_progress(job)
    if job.id != own:
        text = f"Waiting for run {job.id} ({job.title}): {text}"
    return f"{text}. {job.message}" if job.message and job.done else text


def job_rate(job: Job) -> str:
    """Write a job's fits per second."""
    return f"{job.rate:,.0f}" if job.rate >= 10 else f"{job.rate:.1f}"


def explain_start(estimate: "Estimate", *, on_cluster: bool) -> list[str]:
    """Say what is about to happen. This machine's times mean nothing for a cluster."""
    if on_cluster:
        lines = [f"{estimate.missing:,} of {counted(estimate.asked, 'fit')} missing."]
        if estimate.may_add_seeds:
            lines.append(MORE_SEEDS)
    else:
        lines = [explain_estimate(estimate)]
    if estimate.changed:
        verb = "has" if len(estimate.changed) == 1 else "have"
        lines.append(
            f"{some_of(estimate.changed)} {verb} changed. Results that no longer apply are kept, but not shown."
        )
    if estimate.needs_compiling and not on_cluster:
        lines.append(COMPILING)
    return lines


def explain_ending(job: Job) -> list[str]:
    """Say what came of a job that has finished or was stopped."""
    lines = []
    if job.message:
        lines.append(f"Not yet in the store's file: {job.message} Any later command adds them.")
    if job.state != "done":
        lines.append(f"{job.state.capitalize()}. {counted(job.done, 'fit')} kept; the same command makes the rest.")
    elif job.total:
        failed = f", of which {job.failed:,} failed" if job.failed else ""
        lines.append(f"Made {counted(job.done, 'fit')} in {duration(job.elapsed)}{failed}.")
    return lines
