"""One causal question, checked once and then shared by everything that answers or shows it."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any

import networkx as nx
import numpy as np

from slem.data.text_values import tidy
from slem.data.variables import Variable
from slem.errors import SlemError, require_choice
from slem.graph.dag import require_question
from slem.questions.contrast import Contrast
from slem.questions.display import Display
from slem.questions.instruments import read_instruments
from slem.questions.regimes import Regimes, read_regimes
from slem.questions.subgroup import Subgroup, measured

SCALES = ("difference", "ratio", "odds ratio")


@dataclass(frozen=True)
class Question:
    """What a contrast of the treatment does to an outcome, among whom, and on what scale.

    `code` is the place of the counted level, for an outcome that has levels.
    """

    contrast: Contrast
    outcome: Variable
    code: int | None
    among: Subgroup = Subgroup()
    scale: str = "difference"
    instrument: tuple[str, ...] = ()

    @classmethod
    def of(
        cls,
        dag: nx.DiGraph,
        variables: Mapping[str, Variable],
        treatment: Any,
        outcome: str,
        control: Any = None,
        treated: Any = None,
        level: Any = None,
        among: Any = None,
        scale: str = "difference",
        instrument: Any = None,
        regimes: bool = False,
    ) -> "Question":
        """Check the arguments of `DAGLearner.effect`, and fill in their defaults.

        With `regimes` there may be several treatments, set in any way that `infer` takes.
        """
        if regimes:
            contrast = read_regimes(dag, variables, treatment, outcome, control, treated, among)
        else:
            require_question(dag, treatment, outcome)
            contrast = Contrast.of(measured(dag, variables, treatment), control, treated)
        require_choice("scale", scale, SCALES)
        result = measured(dag, variables, outcome)
        code = result.outcome_code(level)
        whom = Subgroup.of(dag, variables, contrast, among)
        instruments = read_instruments(dag, variables, contrast, outcome, whom, instrument)
        question = cls(contrast, result, code, whom, scale, instruments)
        if reason := question._against(scale):
            raise SlemError(reason)
        return question

    @property
    def scales(self) -> tuple[str, ...]:
        """Those on which it could be asked."""
        return tuple(scale for scale in SCALES if not self._against(scale))

    @property
    def null(self) -> float:
        """The value that means no effect: 1 for any ratio."""
        return float(self.scale != "difference")

    def _against(self, scale: str) -> str:
        name = self.outcome.name
        if scale != "difference" and self.instrument:
            return "An instrument gives a difference, not a ratio. Leave out scale=."
        if scale == "odds ratio" and self.code is None:
            return f"An odds ratio needs an outcome with levels, and {name!r} is continuous."
        if scale == "ratio" and self.code is None and self.outcome.low < 0:
            return f"{name!r} has negative values, so a ratio of its means would have no meaning."
        if scale != "difference" and self.contrast.codes is None:
            return "A ratio needs two values of the treatment to compare: control= and treated=."
        return ""

    @property
    def treatment(self) -> Variable:
        return self.contrast.variable

    @property
    def names(self) -> tuple[str, str]:
        return self.treatment.name, self.outcome.name

    @property
    def level(self) -> Any:
        return None if self.code is None else self.outcome.levels[self.code]

    @property
    def measure(self) -> str:
        """In words, the quantity whose mean changes."""
        return self.outcome.measure(self.code)

    @property
    def words(self) -> str:
        """Its contrast and its counted level, as a table labels them."""
        return self.contrast.words + ("" if self.code is None else f", on {self.measure}")

    @property
    def subject(self) -> str:
        """The same in plain words, for a sentence or an axis."""
        return self.outcome.subject(self.code)

    @property
    def horizon(self) -> float | None:
        """For a censored time, the time by which the event counts."""
        return self.outcome.horizon

    @property
    def display(self) -> Display:
        """How its effects are shown, wherever they appear."""
        if self.scale == "ratio":
            return Display.of_ratio("ratio of means" if self.code is None else "risk ratio")
        if self.scale == "odds ratio":
            return Display.of_ratio(self.scale)
        if self.contrast.codes:
            return Display.of_change(self.outcome)
        return Display.of_slope(self.treatment, self.outcome)

    def is_about(self, column: Callable[[str], np.ndarray], rows: int) -> np.ndarray:
        """Whether each row belongs to the subgroup, which may also be an arm."""
        inside, level = self.among.in_ranges(column, rows), self.among.treatment_level
        return inside if level is None else inside & (column(self.treatment.name) == level)

    def siblings(self, arms: bool, levels: bool) -> list["Question"]:
        """The same question for each other arm, and each other level of the outcome."""
        arms = arms and not self.instrument  # it gives one slope for all of them
        contrasts = [self.contrast, *self.contrast.each_arm()] if arms else [self.contrast]
        several = levels and len(self.outcome.levels) > 2
        codes = [self.code, *range(len(self.outcome.levels))] if several else [self.code]
        return [
            replace(self, contrast=contrast, code=code, among=self.among.under(contrast))
            for contrast in dict.fromkeys(contrasts)
            for code in dict.fromkeys(codes)
        ][1:]

    @property
    def keywords(self) -> dict[str, Any]:
        """The arguments that, after `names`, ask this question again. Defaults are left out."""
        asked: dict[str, Any] = {}
        if isinstance(self.contrast, Regimes) or self.contrast != Contrast.of(self.treatment):
            asked["control"], asked["treated"] = self.contrast.values
        if self.code != self.outcome.outcome_code():
            asked["level"] = self.level
        if self.among.argument:
            asked["among"] = self.among.argument
        if self.scale != "difference":
            asked["scale"] = self.scale
        if self.horizon is not None:
            asked["horizon"] = tidy(self.horizon)
        if names := self.instrument:
            asked["instrument"] = names[0] if len(names) == 1 else list(names)
        return asked
