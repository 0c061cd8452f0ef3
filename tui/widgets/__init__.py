"""Widgets that several screens share. They take Rich text or plain values, and never parse markup."""
