"""Carrying out requests: the queue's actions, the engine that serves it, and the workers."""
