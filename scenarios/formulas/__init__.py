"""Regression formulas in R's notation: from text to a tree, to terms, to a design matrix. See docs/formulas.md."""
