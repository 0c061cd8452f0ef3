"""Identities and random streams, both derived from what they stand for and from nothing else."""

import hashlib
import json

import numpy as np


def identity(*parts: object) -> int:
    """A 63-bit hash of JSON values. It fits a signed BIGINT in every SQL client."""
    text = json.dumps(parts, sort_keys=True, separators=(",", ":"))
    return int.from_bytes(hashlib.sha256(text.encode()).digest()[:8]) >> 1


def stream(*purpose: object) -> np.random.Generator:
    """The random stream for a purpose. No draw from one stream can shift another."""
    return np.random.Generator(np.random.PCG64(identity(*purpose)))
