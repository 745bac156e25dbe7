"""Reading DAGitty's old model code: variables, a blank line, then each one's effects."""

import re
from urllib.parse import unquote

import networkx as nx

from slem.formats.attributes import mark_variables
from slem.formats.draft import Draft
from slem.formats.text import Token, excerpt, refusal

VARIABLE = re.compile(r" *+([^\s<>~#→←↔{;]++) ++(?:\d|([EOAU]++))(?: ++@(\S++))? *+$", re.MULTILINE)


def read_old_dagitty(text: str) -> nx.DiGraph:
    draft, in_arrows = Draft(), False
    for line, content in enumerate(text.split("\n"), start=1):
        names = [unquote(word) for word in content.partition("#")[0].split() if word[0] != "@"]
        variable = VARIABLE.match(content)
        if not names:
            in_arrows = bool(draft.graph)
        elif in_arrows and all(name in draft.graph for name in names):
            draft.link(names[:1], "->", names[1:], line)
        elif variable and not in_arrows and names[0] not in draft.graph:
            draft.add_variable(names[0], line)
            given = dict.fromkeys(variable[2] or "") | ({"pos": variable[3]} if variable[3] else {})
            attributes = [(Token("name", key, line), value) for key, value in given.items()]
            mark_variables([draft.graph.nodes[names[0]]], attributes)
        else:
            raise refusal(
                line,
                f"{excerpt(content)} does not fit DAGitty's old code. List each variable once, as "
                "in 'X E @0,0', then leave one blank line, then give each cause and its effects.",
            )
    return draft.finish()
