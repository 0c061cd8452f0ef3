"""A data file's open questions as the command line prints them, with the command that settles them all."""

import shlex
from collections.abc import Sequence

from breakeven.engine.printable import printable
from breakeven.engine.study.flags import flags_for, without_flags
from breakeven.engine.words import counted
from breakeven.scenarios.tables.questions import OpenQuestions


def describe_questions(stop: OpenQuestions, arguments: Sequence[str]) -> list[str]:
    """`arguments` are those of the command that stopped. No line is wrapped, so the last can be pasted."""
    lines = [f"{stop.place} has {counted(len(stop.questions), 'open question')}.", ""]
    lines += [f"{number}. {question.text}" for number, question in enumerate(stop.questions, start=1)]
    if stop.obstacle:
        lines += ["", f"After that, {stop.obstacle}"]
    elif stop.in_scenario_file:
        lines += ["", "To accept what is proposed, set these keys in the scenario file:", "", *stop.keys_to_set()]
    else:
        lines += ["", "To accept what is proposed, run:", "", _settling_command(stop, list(arguments))]
    return [printable(line) for line in lines]


def _settling_command(stop: OpenQuestions, arguments: list[str]) -> str:
    end = arguments.index("--") if "--" in arguments else len(arguments)  # what follows -- is never an option
    options = [*without_flags(arguments[:end], stop.changes), *flags_for(stop.changes)]
    return shlex.join(["engine", *options, *arguments[end:]])
