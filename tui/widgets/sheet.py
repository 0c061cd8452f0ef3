"""The old names of `document`."""

from breakeven.tui.widgets import document

Sheet = document.Document  # SWEEP: use document.Document, and remove this file
Part = document.Part  # SWEEP: use document.Part
unwrapped = document.unwrapped  # SWEEP: use document.unwrapped
