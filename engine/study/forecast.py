"""Time estimates: each method's own guess, scaled by how that method's guesses have compared with the clock."""

from collections import defaultdict

TRUST = 0.5  # seconds of measurement that weigh as much as the guess does


class Forecast:
    """The CPU time that a plan still needs."""

    def __init__(self) -> None:
        self._remaining: dict[str, float] = defaultdict(float)
        self._guessed: dict[str, float] = defaultdict(float)
        self._measured: dict[str, float] = defaultdict(float)

    def expect(self, learner: str, guess: float) -> None:
        """Add fits that are still to be made, by their guessed seconds."""
        self._remaining[learner] += guess

    def learn(self, learner: str, guess: float, seconds: float) -> None:
        """Note how long some fits took, against their guess."""
        self._guessed[learner] += guess
        self._measured[learner] += seconds

    def finish(self, learner: str, guess: float, seconds: float) -> None:
        """Take a finished fit off what remains, and learn from it."""
        self.expect(learner, -guess)
        self.learn(learner, guess, seconds)

    def cpu_seconds(self) -> float:
        """Give the CPU time that the remaining fits are expected to take."""
        return sum(
            max(guess, 0) * (self._measured[learner] + TRUST) / (self._guessed[learner] + TRUST)
            for learner, guess in self._remaining.items()
        )
