"""One question, answered under each of several DAGs."""

import inspect
from collections.abc import Callable, Mapping
from functools import partial
from itertools import combinations
from typing import Any

import pandas as pd

from slem.dag_learner import DAGLearner
from slem.data.frames import respelled
from slem.diagnostics.side_by_side import NUMBERS, WORDS, answer_or_refusal, beside
from slem.errors import NotIdentifiedError, SlemError, suggestion
from slem.formats.reading import DagLike
from slem.graph.dag import latents
from slem.graph.independences import same_independences
from slem.graph.paths import selection
from slem.progress import tracked


def compare_dags(
    data: pd.DataFrame | DAGLearner,
    dags: Mapping[Any, DagLike],
    treatment: Any,
    outcome: str,
    control: Any = None,
    treated: Any = None,
    **keywords: Any,
) -> pd.DataFrame:
    """The effect under each DAG, and what the data say of each.

    Parameters
    ----------
    data : DataFrame, or a fitted DAGLearner, whose options and fitted models are then used.
    dags : each DAG by its name, in any form that `as_dag` reads.
    **keywords : those of `DAGLearner`, of its `fit` and of its `effect`.

    Returns
    -------
    A row for each name, with that DAG's own `effect` (`estimate`, `se`, `ci_low`, `ci_high`), and
    its `difference` from the first DAG's, with a paired interval. `violations` counts the claims
    that `test_dag` rejects, of those `tested`. `equivalent_to` names the rivals that claim the same
    independences, and which the data so cannot tell from it. `note` says why a row has no number.

    Examples
    --------
    >>> import slem
    >>> dags = {"confounder": "Z -> X -> Y; Z -> Y", "mediator": "X -> Z -> Y; X -> Y"}
    >>> table = slem.compare_dags(slem.datasets.linear(500).data, dags, "X", "Y", baseline=True)
    >>> table.loc["confounder", "equivalent_to"]
    ('mediator',)
    """
    if not isinstance(dags, Mapping) or not dags:
        raise SlemError('dags must be a dict of names and DAGs, such as {"mine": "X -> Y", ...}.')
    options, design, asked = _sorted_out(keywords)
    verbose = design.pop("verbose", False)
    if not isinstance(data, DAGLearner):
        data = DAGLearner([], **options).fit(data, **design)
    elif given := [*options, *design]:
        raise SlemError(f"A fitted learner has its own {given[0]}=. Give the data frame instead.")
    learners = {name: _learner(data, name, dag, treatment, outcome) for name, dag in dags.items()}

    question = treatment, outcome, control, treated
    answers = {
        name: answer_or_refusal(partial(learner.effect, *question, **asked))
        for name, learner in tracked(learners.items(), len(learners), "Comparing", verbose)
    }
    refusals = [answer for answer in answers.values() if isinstance(answer, SlemError)]
    if sum(not isinstance(each, NotIdentifiedError) for each in refusals) == len(answers):
        raise refusals[0]  # the fault lies in the question, and not in a DAG
    first = next(iter(answers.values()))
    tests = {name: _tests(learner) for name, learner in learners.items()}
    alike: dict[Any, list[Any]] = {name: [] for name in learners}
    for one, other in combinations(learners, 2):
        if same_independences(learners[one].dag, learners[other].dag):
            alike[one].append(other)
            alike[other].append(one)

    rows = [
        {
            **beside(answers[name], first),
            "violations": int(tests[name]["violated"].sum()),
            "tested": int(tests[name]["p_value"].count()),
            "equivalent_to": tuple(alike[name]),
        }
        for name in learners
    ]
    columns = [*NUMBERS, "violations", "tested", "equivalent_to", *WORDS]
    return pd.DataFrame(rows, pd.Index(list(dags), name="dag", tupleize_cols=False), columns)


def _sorted_out(keywords: Mapping[str, Any]) -> list[dict[str, Any]]:
    """The keywords of the learner, of its `fit` and of its `effect`."""
    takers: list[Callable[..., Any]] = [DAGLearner, DAGLearner.fit, DAGLearner.effect]
    given = {"self", "dag", "data", "treatment", "outcome"}
    taken = [[n for n in inspect.signature(taker).parameters if n not in given] for taker in takers]
    known = [name for names in taken for name in names]
    for name in keywords.keys() - set(known):
        raise SlemError(f"compare_dags has no argument {name!r}. {suggestion(name, known)}")
    return [{name: keywords[name] for name in names if name in keywords} for names in taken]


def _learner(base: DAGLearner, name: Any, dag: DagLike, treatment: Any, outcome: str) -> DAGLearner:
    """An error says which DAG it is about."""
    try:
        learner = base._on_demand(dag)
        treatments = treatment if isinstance(treatment, list | tuple) else [treatment]
        for variable in respelled([*treatments, outcome], learner.dag):
            learner._model.variable(variable)
    except SlemError as error:
        error.args = (f"In the DAG {name!r}: {error}",)
        raise
    return learner


def _tests(learner: DAGLearner) -> pd.DataFrame:
    """Remembered, since one rival is often compared again and again."""
    dag = learner.dag
    key = "tests", frozenset(dag.edges), frozenset(latents(dag)), frozenset(selection(dag))
    return learner._model.cached(key, learner.variables_, learner.test_dag, 0)
