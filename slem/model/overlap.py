"""Whether the arms of a contrast can be compared. Every number about a question asks here."""

from collections.abc import Collection
from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np
import pandas as pd
from scipy.special import gammaln
from sklearn.tree import DecisionTreeClassifier

from slem.data.variables import Variable
from slem.data.weighting import mean_of_known
from slem.determinism import complete_rows
from slem.errors import NotIdentifiedError
from slem.graph.identification import inputs_of
from slem.learners.linear import LinearFit, standardiser, with_intercept
from slem.model.mechanism import Regression, design_matrix
from slem.model.model import Model
from slem.model.small_chances import RARE, SHARE_RARE
from slem.questions.contrast import Contrast
from slem.questions.subgroup import Subgroup

_PREDICTABLE, _DETERMINED = 0.9, 0.9999
_MOST_ROWS = 5000
_OTHER_DESIGNS = (
    "Adjustment cannot answer this. If treatment began at some time in some places, use difference "
    "in differences (the package pyfixest); if a cut-off decides it, regression discontinuity "
    "(rdrobust)."
)


@dataclass(frozen=True)
class Overlap:
    """`mean_squares` has, by level, the size that its weights would have with no bounds."""

    note: str = ""
    refusal: str = ""
    mean_squares: dict[float, float] = field(default_factory=dict)
    hopeless: dict[float, "Overlap"] = field(default_factory=dict)

    @property
    def poor(self) -> bool:
        return bool(self.note)

    def require(self) -> "Overlap":
        if self.refusal:
            raise NotIdentifiedError(f"{self.refusal} {_OTHER_DESIGNS}")
        return self


def judge_overlap(
    model: Model, contrast: Contrast, covariates: Collection[str], among: Subgroup | None = None
) -> Overlap:
    """`covariates` are those adjusted for that the treatment does not cause."""
    among, covariates = among or Subgroup(), tuple(sorted(covariates))
    # Slopes and all pairs of values of a continuous treatment have the same overlap.
    contrast = contrast if contrast.variable.discrete else Contrast(contrast.variable)
    names = [contrast.variable.name, *covariates, *among.names]
    key = "overlap", contrast, covariates, among, _own_inputs(model, names[0], covariates)
    return model.cached(key, names, partial(_judge, model, contrast, covariates, among), 0)


def judge_levels(
    model: Model,
    variable: Variable,
    codes: Collection[float],
    covariates: Collection[str],
    among: Subgroup | None = None,
) -> Overlap:
    """The overlap for setting a variable to each of `codes`, against its reference.

    It is refused if no level can be compared, and else lists as `hopeless` those that cannot.
    """
    if not variable.discrete:
        return judge_overlap(model, Contrast(variable), covariates, among)
    each = {
        code: judge_overlap(model, Contrast(variable, (0.0, code)), covariates, among)
        for code in [code for code in codes if code] or range(1, len(variable.levels))
    }
    usable = [overlap for overlap in each.values() if not overlap.refusal] or [*each.values()]
    return replace(
        max(usable, key=lambda overlap: overlap.poor),
        mean_squares={c: s for overlap in usable for c, s in overlap.mean_squares.items()},
        hopeless={
            code: overlap for code, overlap in each.items() if overlap.refusal and code in codes
        },
    )


def rarity(treatment: np.ndarray, levels: int, weights: np.ndarray) -> np.ndarray:
    """A rare treatment has small chances even in a trial, so bounds follow each level's share."""
    return np.minimum(2 * np.bincount(treatment.astype(int), weights, levels) / weights.sum(), 1)


def as_borne_out(
    chances: np.ndarray, x: np.ndarray, treatment: np.ndarray, weights: np.ndarray
) -> np.ndarray:
    """Lower the chances of a level where a large part of the rows, cut by `x`, hardly ever has it.

    A blend of smooth models gives a fair chance even to a kind of row that is never treated.
    """
    tree = DecisionTreeClassifier(
        criterion="entropy", min_samples_leaf=SHARE_RARE, random_state=0
    ).fit(x, treatment)
    part, lowered = tree.apply(x), chances.copy()
    for code in tree.classes_.astype(int):
        has = weights * (treatment == code)
        one_more = has @ has / has.sum()
        most = (np.bincount(part, has)[part] + one_more) / np.bincount(part, weights)[part]
        lowered[:, code] = np.minimum(chances[:, code], most)
    return lowered


def _own_inputs(model: Model, treatment: str, covariates: tuple[str, ...]) -> tuple[str, ...]:
    """The inputs of the treatment's own model, if the covariates hold them all."""
    own = inputs_of(model.dag, treatment)
    return own if set(own) <= set(covariates) else ()


def _judge(
    model: Model, contrast: Contrast, covariates: tuple[str, ...], among: Subgroup
) -> Overlap:
    variable, name = contrast.variable, contrast.variable.name
    columns = {other: model.training_column(other) for other in {name, *covariates, *among.names}}
    order = complete_rows([columns[other] for other in (name, *covariates)])
    rows = order[among.in_ranges(columns.__getitem__, model.table.size)[order]]
    arms = [rows[columns[name][rows] == code] for code in contrast.codes or ()]
    if model.table.groups is not None:
        for label, arm in zip(contrast.labels, arms, strict=True):
            if len(arm) and not np.ptp(model.table.groups[arm]):
                alone = f"Only one group has {name} = {label}, so nothing tells its effect from"
                return Overlap(refusal=f"{alone} that group's own quirks.")
        rows = _one_per_decision(rows, model.table.groups, columns[name])
        arms = [arm[np.isin(arm, rows)] for arm in arms]
    if not covariates or len(rows) < 10 or not all(len(arm) for arm in arms):
        return Overlap()

    compared = np.concatenate([_thinned(arm) for arm in arms or [rows]])
    x = design_matrix([*map(model.variable, covariates)], lambda n: columns[n][compared])
    x = standardiser(x)(x)
    y = columns[name][compared]
    y = (y == y[-1]).astype(float) if arms else y
    fixed = Overlap(refusal=f"The adjusted variables fix {name}, so no like rows differ in it.")
    own = _own_inputs(model, name, covariates)
    if not own and _plainly_unrelated(x, y, bool(arms)):
        return Overlap()
    if arms and _separable(x, y):
        return fixed

    regression = model.mechanism(name, own) if own else _quick_model(model, name, covariates, order)
    rows = _thinned(rows)
    fitted = regression.held_out(lambda other: columns[other][rows], rows, thorough=False)
    if arms:
        x, weights = (
            regression.design(lambda other: columns[other][rows]),
            model.table.weights[rows],
        )
        return _between_arms(contrast, among, x, columns[name][rows], fitted, weights) or fixed
    left = np.mean((columns[name][rows] - fitted) ** 2) / max(columns[name][rows].var(), 1e-300)
    if 1 - left < _PREDICTABLE:
        return Overlap()
    note = (
        f"Poor overlap: the adjusted variables explain {1 - left:.0%} of {variable.name}, which "
        "leaves little variation to learn its effect from."
    )
    return fixed if 1 - left > _DETERMINED else Overlap(note)


def _between_arms(
    contrast: Contrast,
    among: Subgroup,
    x: np.ndarray,
    treatment: np.ndarray,
    chances: np.ndarray,
    weights: np.ndarray,
) -> Overlap | None:
    """None if held-out chances tell every row's arm."""
    codes = [int(code) for code in contrast.codes or ()]
    odds = chances[:, codes[1]] / (chances[:, codes].sum(axis=1) + 1e-300)
    in_control, in_treated = (odds[treatment == code] for code in codes)
    if min(len(in_control), len(in_treated)) >= 20 and in_control.max() < in_treated.min():
        return None
    shares = rarity(treatment, chances.shape[1], weights)
    chances = as_borne_out(chances, x, treatment, weights)

    def share_without_counterpart(level: float | None) -> float:
        wanted = 1 if level is None else chances[:, [int(level)]]
        rare = (chances[:, codes] < RARE * shares[codes] * wanted).any(axis=1)
        return mean_of_known(
            rare * 1.0, weights if level is None else weights * (treatment == level)
        )

    level = among.treatment_level
    if not (share := share_without_counterpart(level)) > SHARE_RARE:
        return Overlap()
    note = (
        f"Poor overlap: {share:.0%} of rows have almost no counterpart with the other "
        f"{contrast.variable.name}, so for them the number rests on a model's shape alone."
    )
    for code, whom in zip(reversed(codes), ("treated", "untreated"), strict=True):
        if level is None and share_without_counterpart(code) <= SHARE_RARE:
            note += f' The data can say more about the {whom}: effect(..., among="{whom}").'
            break
    wanted = np.ones(len(chances)) if level is None else chances[:, int(level)]
    wanted = wanted / np.average(wanted, weights=weights)
    squares = np.average(wanted[:, None] ** 2 / np.maximum(chances, 1 / len(chances)), 0, weights)
    return Overlap(note, mean_squares={float(code): squares[code] for code in codes})


def _one_per_decision(rows: np.ndarray, groups: np.ndarray, treatment: np.ndarray) -> np.ndarray:
    """If whole groups are treated, a middling row of each: the others are no further evidence."""
    by_group = pd.Series(treatment[rows]).groupby(groups[rows])
    if by_group.nunique().max() > 1:
        return rows
    return rows[(by_group.cumcount() == by_group.transform("size") // 2).to_numpy()]


def _thinned(rows: np.ndarray) -> np.ndarray:
    return rows[:: len(rows) // _MOST_ROWS + 1]


def _quick_model(
    model: Model, name: str, covariates: tuple[str, ...], rows: np.ndarray
) -> Regression:
    variable, response = model.variable(name), np.full(model.table.size, np.nan)
    response[_thinned(rows)] = model.training_column(name)[_thinned(rows)]
    learner = model.options.learner(variable.discrete, name, quick=True)
    inputs = [*map(model.variable, covariates)]
    fit = partial(
        Regression,
        learner,
        inputs,
        model.training_column,
        response,
        model.table,
        len(variable.levels),
    )
    return model.cached(("quick", name, covariates), [name, *covariates], fit)


def _plainly_unrelated(x: np.ndarray, y: np.ndarray, arms: bool) -> bool:
    """A look at lines and squares, which spares most arrows a model."""
    basis = np.column_stack([x, x**2])
    left = y - LinearFit.of(basis, y[:, None], classify=False).predict(basis)[:, 0]
    freedom = max(len(y) - np.linalg.matrix_rank(with_intercept(basis)), 1)
    explained = 1 - (left @ left / freedom) / max(y.var(), 1e-300)
    # Between arms, this asks that their means lie less than 1.4 standard deviations apart.
    return explained < (2 * y.var() / (1 + 2 * y.var()) if arms else 0.8)


def _separable(x: np.ndarray, y: np.ndarray) -> bool:
    """Whether a short rule or a line gives every row's arm, in a way that chance could not."""
    treated, rows = y.sum(), len(y)
    ways = gammaln(rows + 1) - gammaln(treated + 1) - gammaln(rows - treated + 1)
    tree = DecisionTreeClassifier(max_leaf_nodes=6, random_state=0).fit(x, y)
    cuts = sum(len(np.unique(column)) - 1 for column in x.T)
    if tree.score(x, y) == 1 and ways > (tree.get_n_leaves() - 1) * np.log(cuts) + 3:
        return True
    chance = LinearFit.of(x, y[:, None], classify=True).predict(x)[:, 0]
    return chance[y == 0].max() < chance[y == 1].min() and ways > (x.shape[1] + 1) * np.log(rows)
