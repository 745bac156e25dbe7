"""Telling which notation a text is in, and handing it to that reader."""

import re
from collections.abc import Iterable

import networkx as nx

from slem.errors import SlemError
from slem.formats.limits import MAX_CHARACTERS
from slem.formats.read_arrows import read_dagitty
from slem.formats.read_dagify import read_dagify
from slem.formats.read_dot import read_dot
from slem.formats.read_lavaan import read_lavaan
from slem.formats.read_mermaid import read_mermaid
from slem.formats.read_old_dagitty import VARIABLE, read_old_dagitty
from slem.formats.read_plain import read_plain
from slem.formats.text import ARROW, QUOTED, clean, line_at, refusal
from slem.formats.wrappers import model_in_code, without_fences

_PREAMBLE = re.compile(r"(?:\s|(?:#|//|%%).*+|(?s:/\*.*?\*/|--- *+\n.*?\n *+---))*+")
_HEADER = re.compile(
    r"(?:strict ++)?(dag|pdag|mag|pag|graph|digraph)\b *+"
    r"(?:[\w.]++|\"[^\"\n]*+\"|'[^'\n]*+')?\s*+\{",
    re.IGNORECASE,
)
_FLOWCHART = re.compile(r"(?:flowchart|graph)\b *+(?:(?:T[DB]|BT|LR|RL)\b|\n(?!\s*+\{))")
_MERMAID_LINK = re.compile(r"--> *+\||\.->")
_FIRST_OPERATOR = re.compile(
    rf"#.*|^ *+!.*|(?<!\w)(?:{QUOTED})|(?P<lavaan>~|:=)|(?P<arrows>{ARROW})", re.MULTILINE
)


def parse_dag(text: str, columns: Iterable[str] | None = None) -> nx.DiGraph:
    """Read a DAG from lines such as ``A -> B``, DAGitty, lavaan, `dagify`, DOT or Mermaid.

    Parameters
    ----------
    text : str
        The model, or code that holds one. Its notation is recognised from the text itself.
    columns : list of str, optional
        The names in the data. They tell whether ``X -> A B -> Y`` has a variable "A B".

    Returns
    -------
    networkx.DiGraph
        Nodes carry ``exposure``, ``outcome``, ``latent``, ``adjusted``, ``selected``, ``label`` and
        ``pos`` where given. ``A <-> B`` and ``A ~~ B`` each add a latent cause: U1, U2 and so on.

    Raises
    ------
    SlemError
        With the line number, for anything that a DAG cannot represent.

    Examples
    --------
    >>> list(parse_dag("Age -> Quit smoking -> Weight gain").edges)
    [('Age', 'Quit smoking'), ('Quit smoking', 'Weight gain')]
    """
    if not isinstance(text, str):
        raise SlemError(
            f"parse_dag reads text such as 'X -> Y', not a {type(text).__name__}. "
            "For a file, pass Path(name).read_text(encoding='utf-8')."
        )
    if len(text) > MAX_CHARACTERS:
        raise SlemError(
            f"The text has {len(text):,} characters, and the limit is {MAX_CHARACTERS:,}. "
            "Paste only the model."
        )
    text = without_fences(clean(text))
    if not _HEADER.match(text, _start(text)) and not _FLOWCHART.match(text, _start(text)):
        text = model_in_code(text) or text
    return _read(text, set(() if columns is None else columns))


def _start(text: str) -> int:
    preamble = _PREAMBLE.match(text)
    return preamble.end() if preamble else 0


def _read(text: str, columns: set[str]) -> nx.DiGraph:
    start = _start(text)
    if header := _FLOWCHART.match(text, start):
        return read_mermaid(text, header.end())
    if header := _HEADER.match(text, start):
        if reader := {"dag": read_dagitty, "digraph": read_dot}.get(header[1].lower()):
            return reader(text, header.end())
        raise refusal(
            line_at(text, start),
            f"a {header[1]!r} cannot be read, only a 'dag' or a 'digraph'. "
            "Give each edge one direction, and begin with 'dag {'.",
        )
    if re.match(r"dagify *\(", text[start:]):
        return read_dagify(text)
    if VARIABLE.match(text, start) and re.search(r"@|\n *+\n *+\S", text[start:]):
        return read_old_dagitty(text)
    notations = (match.lastgroup for match in _FIRST_OPERATOR.finditer(text))
    if next(filter(None, notations), "") == "lavaan":
        return read_lavaan(text)
    if _MERMAID_LINK.search(re.sub(rf"#.*|{QUOTED}", "", text)):
        return read_mermaid(text)
    graph = read_plain(text, columns)
    # X[Dose] beside X is Mermaid without its first line. Alone, Weight[kg] is a name.
    shaped = r"(\w+)[\[(].*" if "-->" in text else r"(\w+)\[.*"
    boxes = (re.fullmatch(shaped, name) for name in set(graph) - columns if f'"{name}"' not in text)
    return read_mermaid(text) if any(box and box[1] in graph for box in boxes) else graph
