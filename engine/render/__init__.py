"""Typed tables and charts in, text or images out. Nothing here reads the store."""
