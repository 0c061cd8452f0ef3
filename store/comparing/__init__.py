"""Comparing the families: from a study's fits to the rows of the view `differences`.

docs/uncertainty.md has the method. This lives in the store because whoever publishes fits must also bring the
comparisons up to date, so that they are current for a client in any language.
"""
