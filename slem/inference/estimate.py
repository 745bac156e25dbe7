"""One effect with its interval, and how it reads."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from numbers import Real

import pandas as pd

from slem.errors import SlemError
from slem.inference.e_value import EValue
from slem.inference.estimates import Estimates
from slem.limits import MAX_VARIABLES
from slem.markup import result_html
from slem.questions.display import Display
from slem.questions.question import Question
from slem.questions.regimes import Regimes
from slem.wording import format_number, in_words

# By the direction that the interval supports.
_EFFECTS = {1: "raises {}", -1: "lowers {}", 0: "has no clear effect on {}"}
_ASSOCIATIONS = {
    1: "goes with a rise in {}, under a biased adjustment",
    -1: "goes with a fall in {}, under a biased adjustment",
    0: "has no clear link with {}, under a biased adjustment",
}


@dataclass(frozen=True, repr=False)
class Estimate:
    """A total effect with its 95% interval. Two from the same rows can be subtracted.

    Attributes
    ----------
    estimate, se, ci_low, ci_high, p_value : float
    contrast, measure : what is compared, and what changes: the outcome, or the probability of one
        of its levels.
    approach, method : the kind of estimator in a word or two, and in full.
    assumed : the DAG has no causal path, so the data were not consulted.
    biased : the adjustment is one that the DAG says is wrong.
    predictions : for a discrete treatment, the cross-fitted values behind the estimate.
    assumptions : in sentences, what an instrument or a front door assumes.
    first_stage, first_stage_f : an instrument's effect on the treatment, and its robust F.
    through : a front door's mediators.

    Examples
    --------
    >>> import slem
    >>> study = slem.datasets.nhefs()
    >>> learner = slem.DAGLearner(study.dag, baseline=True).fit(study.data)
    >>> women, men = (
    ...     learner.effect("Quit smoking", "Weight gain", among={"Sex": sex})
    ...     for sex in ("female", "male")
    ... )
    >>> (women - men).p_value > 0.05
    True
    """

    question: Question
    numbers: Estimates = field(compare=False)
    approach: str
    method: str
    n: int
    adjusted_for: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()
    assumed: bool = False
    biased: bool = False
    poor_overlap: bool = False
    selected_on: tuple[str, ...] = ()
    every_arm: Callable[[], pd.DataFrame] | None = field(default=None, compare=False)
    predictions: pd.DataFrame | None = field(default=None, compare=False)
    find_e_value: Callable[[], EValue | None] | None = field(default=None, compare=False)
    subtracted: "Estimate | None" = None
    assumptions: tuple[str, ...] = ()
    first_stage: "Estimate | None" = None
    first_stage_f: float | None = None
    through: tuple[str, ...] = ()
    estimate: float = field(init=False)
    se: float = field(init=False)
    ci_low: float = field(init=False)
    ci_high: float = field(init=False)

    def __post_init__(self) -> None:
        for name, value in self.numbers.records[0].items():
            object.__setattr__(self, name, value)

    @property
    def treatment(self) -> str:
        return in_words(self.question.contrast.names, most=MAX_VARIABLES)

    @property
    def outcome(self) -> str:
        return self.question.outcome.name

    @property
    def measure(self) -> str:
        return self.question.measure

    @property
    def scale(self) -> str:
        return "difference" if self.subtracted else self.question.scale

    @property
    def display(self) -> Display:
        """How its numbers are shown. `estimate` and the other attributes are not scaled."""
        if not self.subtracted:
            return self.question.display
        alike = self.question.display == self.subtracted.question.display
        return replace(self.question.display, ratio="") if alike else Display()

    @property
    def direction(self) -> int:
        """1 or -1 if the 95% interval lies wholly above or below no effect, otherwise 0."""
        null = self.display.null
        return int(self.ci_low > null) - int(self.ci_high < null)

    @property
    def whom(self) -> str:
        """In words, whom the effect is about; nothing if that is everyone."""
        whom, selected = self.question.among.words, in_words(self.selected_on)
        if self.selected_on:
            whom = f"{whom} who were" if whom else "those"
            whom += f" selected on {selected}"
        if names := self.question.instrument:
            return f"{whom or 'those'} whose {self.treatment} is changed by {in_words(names)}"
        return whom

    @property
    def contrast(self) -> str:
        own = self.question.contrast.words + self._among.removesuffix(",")
        return f"({own}) minus ({self.subtracted.contrast})" if self.subtracted else own

    @property
    def strength(self) -> str:
        """An instrument's first stage, in words. Empty without one."""
        if not self.first_stage or self.first_stage_f is None:
            return ""
        size = "> 1,000" if self.first_stage_f > 1000 else f"= {format_number(self.first_stage_f)}"
        return f"First stage: {self.first_stage.sentence()} F {size}."

    @property
    def overlap(self) -> pd.DataFrame | None:
        """Each compared row's arm and propensity."""
        if (rows := self.predictions) is None:
            return None
        return rows.loc[(rows["treated"] | rows["control"]).to_numpy(), ["treated", "propensity"]]

    @property
    def p_value(self) -> float:
        """Against no effect. It is below 0.05 exactly when the 95% interval leaves that out."""
        return float(self.numbers.p_values(self.display.null)[0])

    @property
    def e_value(self) -> EValue | None:
        """How strong a hidden cause must be to explain it away. Only one adjusted effect has it."""
        return self.find_e_value() if self.find_e_value and not self.subtracted else None

    def interval(self, level: float = 0.95) -> tuple[float, float]:
        """The confidence interval at `level`."""
        if not isinstance(level, Real) or not 0 < level < 1:
            raise SlemError(f"level must lie between 0 and 1, as 0.9 does for 90%, not {level!r}.")
        low, high = self.numbers.interval(1 - level)
        return float(low[0]), float(high[0])

    def to_frame(self) -> pd.DataFrame:
        """One row or, with three or more arms or outcome levels, one each with this first."""
        if self.every_arm:
            return self.every_arm()
        names = "treatment outcome contrast measure scale estimate se ci_low ci_high p_value n"
        return pd.DataFrame([{name: getattr(self, name) for name in [*names.split(), "method"]}])

    def sentence(self) -> str:
        claim, amount, interval = self.sentence_parts()
        return f"{claim} {amount} {interval}".strip() + "."

    def sentence_parts(self) -> tuple[str, str, str]:
        """The claim, the amount and the interval, for setting in different type."""
        if self.assumed and not self.subtracted:
            contrast = self.question.contrast
            cause = contrast.cause if isinstance(contrast, Regimes) else self.treatment
            return f"{cause} has no effect on {self.outcome}, by assumption", "", ""
        ends = self.display.interval(self.ci_low, self.ci_high)
        interval = f"(95% interval {ends})" if ends else "(no interval)"
        return self._claim(), self.display.amount(self.estimate), interval

    def _claim(self) -> str:
        question = self.question
        if self.subtracted:
            what = "The effect" if question.scale == "difference" else "The ratio"
            on = " and ".join(dict.fromkeys([self.measure, self.subtracted.measure]))
            return f"{what} on {on} of {self.contrast} is"
        cause = question.contrast.cause
        finding = (_ASSOCIATIONS if self.biased else _EFFECTS)[self.direction]
        # The number keeps its sign, to lie inside its interval, so only a rise can take "by".
        rise = self.direction > 0 and self.scale == "difference" and not self.biased
        return f"{cause}{self._among} {finding.format(question.subject)}{' by' if rise else ':'}"

    def __sub__(self, other: "Estimate") -> "Estimate":
        if not isinstance(other, Estimate):
            return NotImplemented
        if not self.numbers.table.same_rows(other.numbers.table):
            raise SlemError(
                "These estimates come from different data or groups, so the rows they share are "
                "unknown. Fit one learner to all the rows, and ask about each part with among=."
            )
        if self.scale != other.scale:
            raise SlemError("One estimate is a ratio and one is not. Ask for both on one scale.")
        numbers = self.numbers - other.numbers
        return replace(
            self,
            numbers=numbers,
            method=" minus ".join(dict.fromkeys([self.method, other.method])),
            n=len(numbers.rows),
            adjusted_for=tuple(sorted({*self.adjusted_for, *other.adjusted_for})),
            notes=tuple(dict.fromkeys([*self.notes, *other.notes])),
            assumed=self.assumed and other.assumed,
            biased=self.biased or other.biased,
            poor_overlap=self.poor_overlap or other.poor_overlap,
            every_arm=None,
            predictions=None,
            subtracted=other,
            assumptions=tuple(dict.fromkeys([*self.assumptions, *other.assumptions])),
            first_stage=None,
            first_stage_f=None,
        )

    def __float__(self) -> float:
        return self.estimate

    def __repr__(self) -> str:
        arms = [self._arms().to_string(float_format=format_number)] if self.every_arm else []
        return "\n".join([self.sentence(), *arms, *self._small_print()])

    def _repr_html_(self) -> str:
        return result_html(
            self.sentence(),
            self._small_print(),
            self._arms() if self.every_arm else None,
        )

    def _arms(self) -> pd.DataFrame:
        table = self.to_frame().set_index(["contrast", "measure"])
        # A slope's row is among contrasts here, so it stays per unit, as its label says.
        display = Display.of_change(self.question.outcome) if self.display.per else self.display
        shown = display.scaled(table[["estimate", "ci_low", "ci_high"]])
        return shown.assign(note=table["note"]) if table["note"].any() else shown

    @property
    def _among(self) -> str:
        return f", among {self.whom}," if self.whom else ""

    def _small_print(self) -> list[str]:
        return list(filter(None, [self._details(), self.strength, *self.assumptions, *self.notes]))

    def _details(self) -> str:
        adjusted = ", ".join(self.adjusted_for) or "nothing"
        return (
            f"Method: {self.method}. Adjusted for: {adjusted}. "
            f"Rows: {self.n:,}. Standard error: {self.display.number(self.se)}."
        )
