"""Reading a call of ggdag's `dagify`."""

import networkx as nx

from slem.errors import suggestion
from slem.formats.attributes import mark_variables
from slem.formats.lavaan_tokens import call_arguments, split
from slem.formats.read_lavaan import FormulaReader
from slem.formats.text import Token, excerpt, refusal

_SETTINGS = ("exposure", "outcome", "latent", "labels", "coords")


def read_dagify(text: str) -> nx.DiGraph:
    """Read the call that `text` begins with. What follows it is passed over."""
    reader, settings = FormulaReader({}), []
    for argument in call_arguments(text):
        if [token.kind for token in argument[1:2]] == ["="]:
            settings.append(argument)
        else:  # In R's own formulas, x*w is an interaction.
            reader.read([t._replace(kind=":") if t.kind == "*" else t for t in argument])
    for key, _, *value in settings:
        if key.text not in _SETTINGS:
            hint = suggestion(key.text[:60], _SETTINGS)
            raise refusal(key.line, f"{excerpt(key.text)} is not an argument of dagify. {hint}")
        is_vector = [token.text for token in value[:2]] in (["c", "("], ["list", "("])
        for item in filter(None, split(value[2:-1], ",")) if is_vector else [value]:
            _apply(key, item, reader.draft.graph)
    return reader.finish()


def _apply(key: Token, item: list[Token], graph: nx.DiGraph) -> None:
    texts = [token.text for token in item]
    if key.text == "labels" and texts[1:2] == ["="] and texts[0] in graph:
        graph.nodes[texts[0]].update({"label": texts[2]} if item[-1].kind == "quoted" else {})
    elif key.text not in ("labels", "coords") and texts != ["NULL"]:
        if [token.kind for token in item] != ["quoted"] or texts[0] not in graph:
            raise refusal(key.line, f'name variables of the formulas, as in {key.text} = "x".')
        mark_variables([graph.nodes[texts[0]]], [(key, None)])
