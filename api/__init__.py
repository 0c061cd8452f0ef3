"""Breakeven: at what sample size does machine learning beat regression, if ever?"""
