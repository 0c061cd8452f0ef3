"""Decisions that rest on the answers."""
