"""The mark of a student's DAG, as a plain value."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Mistake:
    """A "missing", "extra" or "reversed" arrow. A reversed one is given the right way round.

    It `mattered` if it helped to mislead the analysis, and `counts` if the story settles it.
    """

    kind: str
    cause: str
    effect: str
    mattered: bool = False
    counts: bool = True

    def sentence(self) -> str:
        """Never calls a mistake harmless: it may mislead as soon as another is mended."""
        arrow = f"{self.cause} → {self.effect}"
        what = {
            "missing": f"Missing: {arrow}.",
            "extra": f"Extra: {arrow}.",
            "reversed": f"Reversed: you drew {self.effect} → {self.cause}, but {arrow}.",
        }[self.kind]
        if not self.counts:
            but = ", but it mattered for this question" if self.mattered else ""
            return f"{what} The story leaves it open{but}."
        if self.mattered:
            return f"{what} It mattered for this question."
        if self.kind == "extra":
            return f"{what} The story does not support it."
        return f"{what} The story calls for it."


@dataclass(frozen=True, repr=False)
class Feedback:
    """`right` says whether the analysis is sound; `path` is the true path behind any bias.

    The mark is `points` of `out_of`: one for each of the story's arrows, and one for the analysis.
    """

    right: bool
    verdict: str
    path: tuple[str, ...]
    mistakes: tuple[Mistake, ...]
    out_of: int = 1
    arrows: tuple[tuple[str, str], ...] = field(default=(), compare=False)  # as they were read

    @property
    def faithful(self) -> bool:
        """Whether the drawing agrees with all that the story says."""
        return not any(mistake.counts for mistake in self.mistakes)

    @property
    def points(self) -> int:
        """A mistake that counts weighs as much as the analysis, so mending it never costs."""
        for_arrows = self.out_of - 1 - sum(mistake.counts for mistake in self.mistakes)
        return for_arrows + self.right if for_arrows > 0 or self.faithful else 0

    def headline(self) -> str:
        if not self.right:
            return "✗ Your analysis misleads."
        if self.faithful:
            return "✓ Your DAG tells the story, and your analysis is sound."
        omits = any(mistake.counts and mistake.kind == "missing" for mistake in self.mistakes)
        fault = "leaves out part of" if omits else "departs from"
        return f"△ Your DAG reaches the right analysis, but {fault} the story."

    def __repr__(self) -> str:
        arrows = [mistake.sentence() for mistake in self.mistakes] or ["Every arrow is right."]
        mark = f"{self.headline()} Mark: {self.points} of {self.out_of}."
        return "\n".join([mark, self.verdict, *arrows])
