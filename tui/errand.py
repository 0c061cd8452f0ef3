"""The old names of `engine_subprocess`."""

from breakeven.tui.engine_subprocess import EngineSubprocess, Finished

Errand = EngineSubprocess  # SWEEP: use engine_subprocess.EngineSubprocess, and remove this file
Outcome = Finished  # SWEEP: use engine_subprocess.Finished
