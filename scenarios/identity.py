"""Identities and random streams, both derived from what they stand for and from nothing else."""

import hashlib
import json
from collections.abc import Mapping

import numpy as np


def identity(*parts: object) -> int:
    """Give a 63-bit hash of JSON values. It fits a signed BIGINT in every SQL client."""
    text = json.dumps(parts, sort_keys=True, separators=(",", ":"))
    return int.from_bytes(hashlib.sha256(text.encode()).digest()[:8]) >> 1


IdentityEntries = Mapping[str, tuple[object, object]]  # by name: the value, and the value at which it is left out


def without_neutral(entries: IdentityEntries) -> dict[str, object]:
    """Give the entries that count in an identity.

    A new setting is added with the value at which results are as they were, and then changes no stored identity.
    That value must stay as it is, even if the setting's default changes.
    """
    return {name: value for name, (value, neutral) in entries.items() if value != neutral}


def stream(*purpose: object) -> np.random.Generator:
    """Give the random stream for a purpose. No draw from one stream can shift another."""
    return np.random.Generator(np.random.PCG64(identity(*purpose)))
