"""A script that reproduces the explorer's numbers with slem alone.

Names and levels enter it only through `repr`, and never in a comment, so none can become code.
"""

import inspect
from collections.abc import Callable, Iterator, Mapping
from typing import Any

import pandas as pd
from IPython import get_ipython

import slem
import slem.datasets
from slem import SlemError
from slem.graph.dag import latents
from slem_widgets.export.scene import Scene
from slem_widgets.panels.mediation import require_mediator
from slem_widgets.plots.moderation import KINDS
from slem_widgets.saving.values import encode_intervention, encode_options, is_scalar, plain

_LINE = 96


def script(scene: Scene) -> str:
    writer = _Writer(scene)
    blocks = [writer.graph(), writer.fit(), writer.effect(), writer.simulation(), writer.plots()]
    body = ["\n".join(lines) for block in blocks if (lines := list(block))]
    return "\n\n".join([*writer.heading(), *body]) + "\n"


def frame_name(data: pd.DataFrame) -> str | None:
    """What the notebook calls this frame, if it has a name for it."""
    names = {
        name: value
        for name, value in dict(getattr(get_ipython(), "user_ns", {})).items()
        if name.isidentifier() and not name.startswith("_")
    }
    datasets = {
        name: value for name, value in names.items() if isinstance(value, slem.datasets.Dataset)
    }
    names.update({f"{name}.data": dataset.data for name, dataset in datasets.items()})
    equal = [
        name
        for name, value in names.items()
        if isinstance(value, pd.DataFrame) and value.equals(data)
    ]
    return "data" if "data" in equal else next(iter(equal), None)


class _Writer:
    def __init__(self, scene: Scene) -> None:
        self._scene, self._document, self._learner = scene, scene.document, scene.learner
        self._frame = frame_name(scene.learner.data_)
        self._data = self._frame or "data"
        self._imports = {"import slem"}
        self._to_supply: dict[int, str] = {}

    def heading(self) -> Iterator[str]:
        rows, columns = self._learner.data_.shape
        verb = "Uses" if self._frame else "First load"
        lines = [
            f"# {verb} `{self._data}`, the explorer's frame ({rows:,} rows, {columns} columns)."
        ]
        if self._to_supply:
            names = ", ".join(self._to_supply.values())
            lines.append(f"# Also define {names}: Python objects cannot be written out.")
        yield "\n".join([*lines, *sorted(self._imports, reverse=True)])

    def graph(self) -> Iterator[str]:
        dag = self._document.dag
        yield f"dag = slem.as_dag({_wrapped('[]', [repr(arrow) for arrow in sorted(dag.edges)])})"
        for name in dag:
            if name in latents(dag):
                yield f"dag.add_node({name!r}, latent=True)"
            elif dag.nodes[name].get("selected"):
                yield f"dag.add_node({name!r}, selected=True)"
            elif not dag.degree(name):
                yield f"dag.add_node({name!r})"

    def fit(self) -> Iterator[str]:
        options, objects = encode_options(self._scene.options)
        defaults = inspect.signature(slem.DAGLearner).parameters
        groups = options.pop("groups", None)
        written = (
            [f"var_types={self._literal(types)}"] if (types := self._document.types_in_use) else []
        )
        written += [
            f"{name}={value!r}"
            for name, value in options.items()
            if name == "seed" or value != defaults[name].default
        ]
        supplied = {name: f"{name}={self._supply(self._scene.options[name])}" for name in objects}
        grouping = supplied.pop("groups", None if groups is None else f"groups={groups!r}")
        yield f"learner = slem.DAGLearner({', '.join(['dag', *written, *supplied.values()])})"
        yield f"learner.fit({', '.join(filter(None, [self._data, grouping]))})"
        if self._document.dag.edges:
            yield "print(learner.path_effects().to_string())"

    def effect(self) -> Iterator[str]:
        document = self._document
        if document.treatment is None or document.outcome is None:
            return
        yield f"treatment, outcome = {document.treatment!r}, {document.outcome!r}"
        adjust = "" if document.adjusted is None else f", adjust={sorted(document.adjusted)!r}"
        call = f"estimate = learner.effect(treatment, outcome{adjust})"
        if self._scene.estimate is None:
            yield f"try:\n    {call}\nexcept slem.SlemError as refusal:\n    print(refusal)"
            return
        yield call
        yield "print(estimate.sentence())"
        yield f'print(learner.effect(treatment, outcome, method="linear"{adjust}).sentence())'
        yield 'print(learner.effect(treatment, outcome, method="unadjusted").sentence())'

    def simulation(self) -> Iterator[str]:
        if not self._document.interventions:
            return
        yield f"interventions = {self._literal(self._document.interventions)}"
        yield f"after = learner.simulate({self._data}, interventions)"
        yield "as_observed = dict.fromkeys(interventions, slem.Shift(0))"
        yield f"before = learner.simulate({self._data}, as_observed)"
        yield "result = after.frame()"
        changed = [name for name, by in self._scene.reading.changes.items() if by is not None]
        if changed:
            yield f"for name in {_wrapped('[]', list(map(repr, changed)))}:"
            yield "    change = after.mean(name) - before.mean(name)"
            yield '    print(name, "mean", after.mean(name), "change", change)'

    def plots(self) -> Iterator[str]:
        """Only the tables that the explorer can show: it refuses the others too."""
        document, learner = self._document, self._learner
        if document.treatment is None or document.outcome is None:
            return
        question, by = (document.treatment, document.outcome), document.moderator
        query = self._scene.query()
        if _succeeds(learner.response_curve, *question, given=query.given, replicates=0):
            yield f"print(learner.response_curve(treatment, outcome{self._given(query.given)}))"
        given = self._scene.query(but=by).given
        for kind in KINDS if by else ():
            if _succeeds(learner.moderation, *question, by, kind=kind, given=given, replicates=0):
                rest = f'{by!r}, kind="{kind}"{self._given(given)}'
                yield f"print(learner.moderation(treatment, outcome, {rest}))"
        if _succeeds(require_mediator, query) and _succeeds(
            learner.mediation, *question, replicates=0
        ):
            yield "print(learner.mediation(treatment, outcome))"

    def _given(self, given: dict[str, Any]) -> str:
        return f", given={self._literal(given)}" if given else ""

    def _literal(self, value: Any) -> str:
        if is_scalar(value):
            return repr(plain(value))
        if isinstance(value, Mapping):
            return _wrapped("{}", [f"{self._literal(k)}: {self._literal(value[k])}" for k in value])
        match encode_intervention(value):
            case {"shift": amount}:
                return f"slem.Shift({amount!r})"
            case {"distribution": family, "args": args, "keywords": keywords}:
                self._imports.add("from scipy import stats")
                written = [*map(repr, args), *(f"{k}={v!r}" for k, v in keywords.items())]
                return f"stats.{family}({', '.join(written)})"
        return self._supply(value)

    def _supply(self, value: Any) -> str:
        kind = (
            "function"
            if callable(value)
            else "learners"
            if isinstance(value, list | tuple)
            else "value"
        )
        return self._to_supply.setdefault(id(value), f"my_{kind}_{len(self._to_supply) + 1}")


def _wrapped(brackets: str, items: list[str]) -> str:
    if len(flat := ", ".join(items)) <= _LINE - 30:
        return brackets[0] + flat + brackets[1]
    lines = [f"    {items[0]},"]
    for item in items[1:]:
        if len(lines[-1]) + len(item) + 2 > _LINE:
            lines.append("   ")
        lines[-1] += f" {item},"
    return "\n".join([brackets[0], *lines, brackets[1]])


def _succeeds(call: Callable[..., Any], *arguments: Any, **keywords: Any) -> bool:
    try:
        call(*arguments, **keywords)
    except SlemError:
        return False
    return True
