"""Reading a Mermaid flowchart."""

import re
from collections.abc import Iterator

import networkx as nx

from slem.formats.attributes import SPELLINGS, mark_variables
from slem.formats.draft import Draft, limited
from slem.formats.text import Token, excerpt, line_at, refusal

_ID = r"[\w.]++(?:-\w++)*+"
_SHAPE = "|".join(
    rf'\{opener}(?:"[^"]*+"|[^"\n\{closer}])*+\{closer}++'
    for opener, closer in zip("[({>", "])}]", strict=True)
)
_WORDS_ON_LINK = r"(?:--|==|-\.)(?![-=.>ox])(?:(?!--|==|\.-)[^\n;])++"
_TOKEN = re.compile(
    r"(?P<skip> ++|%%.*|(?:style|linkStyle|classDef|click|direction) ++\w[^\n;]*+|acc\w++ *+:.*"
    r"|end(?= *+(?:[\n;%]|\Z)))"
    rf"|(?P<subgraph>subgraph ++[^\n;]++)|(?P<class>class ++\w[^\n;]*+|:::{_ID})"
    rf"|(?P<link><?(?:{_WORDS_ON_LINK})?(?:-++|==++|-?\.++-)>(?: *+\|[^|\n]*+\|)?)"
    rf"|(?P<unseen>~~~++)|(?P<name>{_ID})|(?P<shape>{_SHAPE})|(?P<end>[\n;]|\Z)|&|.++"
)


def read_mermaid(text: str, body: int = 0) -> nx.DiGraph:
    """Read the statements that begin at the offset `body`. A box's text is its `label`."""
    draft, subgraphs = Draft(), {}
    left: list[str] = []
    right: list[str] = []
    link, last = None, "end"
    for token in limited(_tokens(text, body)):
        after_variable = last in ("name", "shape", "class")
        if token.kind == "name" and not after_variable:
            draft.add_variable(token.text, token.line)
            right.append(token.text)
        elif token.kind == "shape" and last == "name":
            label = Token("name", "label", token.line), _label(token.text)
            mark_variables([draft.graph.nodes[right[-1]]], [label])
        elif token.kind == "class" and (right or token.text[0] != ":"):
            _mark_class(draft, right[-1:], token)
        elif token.kind == "subgraph":
            subgraphs[re.split(r"[ \[]+", token.text)[1]] = token.line
        elif token.kind in ("link", "unseen", "end") and after_variable:
            if link:
                draft.link(left, "<->" if link.text[0] == "<" else "->", right, link.line)
            left, right, link = right, [], token if token.kind == "link" else None
        elif not (token.kind == "&" and after_variable or token.kind == "end" and not link):
            raise refusal(
                token.line,
                f"{excerpt(token.text)} is not part of an arrow. Write A --> B, A[Long name] for "
                "a name with spaces, or A <--> B for a hidden common cause.",
            )
        last = token.kind
    for name in sorted(subgraphs.keys() & draft.graph):
        raise refusal(subgraphs[name], f"an arrow joins the subgraph {name!r}. Join its variables.")
    return draft.finish()


def _tokens(text: str, at: int) -> Iterator[Token]:
    line = line_at(text, at)
    for match in _TOKEN.finditer(text, at):
        if match.lastgroup != "skip":
            yield Token(match.lastgroup or match[0], match[0], line)
        line += match[0].count("\n")


def _label(shape: str) -> str:
    depth = len(shape) - len(shape.lstrip("[({>/\\"))
    return " ".join(re.sub("<br */?>", " ", shape[depth:-depth]).split()).strip('"`')


def _mark_class(draft: Draft, names: list[str], token: Token) -> None:
    """A class is only a look, unless it is named after a mark, as in ``U:::latent``."""
    *listed, style = re.findall(_ID, token.text.removeprefix("class"))
    if len(style) > 1 and style.lower() in SPELLINGS:
        for name in listed:
            draft.add_variable(name, token.line)
        nodes = [draft.graph.nodes[name] for name in listed or names]
        mark_variables(nodes, [(Token("name", style, token.line), None)])
