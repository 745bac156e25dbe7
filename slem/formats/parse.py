"""Telling which notation a text is in, and handing it to that reader."""

import re

import networkx as nx

from slem.errors import SlemError
from slem.formats.limits import MAX_CHARACTERS
from slem.formats.read_arrows import read_arrows
from slem.formats.read_lavaan import read_lavaan
from slem.formats.text import ARROW, QUOTED, clean, refusal

_PREAMBLE = r"(?:\s|#.*+)*+"
_HEADER = re.compile(
    _PREAMBLE + r"(?:strict ++)?(dag|pdag|mag|pag|graph|digraph)\b *+(?:\w++|\"[^\"\n]*+\")?\s*+\{",
    re.IGNORECASE,
)
_R_CODE = re.compile(
    _PREAMBLE + r"((?:[\w.]++ *+(?:<-|=) *+)?(?:dagitty::)?dagitty\(\s*+['\"]"
    r"|[\w.]++ *+(?:<-|=) *+['\"][^'\"~{]*+[~{])"
)
_FIRST_OPERATOR = re.compile(
    rf"#.*|^ *+!.*|(?<!\w)(?:{QUOTED})|(?P<lavaan>~|:=)|(?P<arrows>{ARROW})", re.MULTILINE
)


def parse_dag(text: str) -> nx.DiGraph:
    """Read a DAG from DAGitty text, lines such as ``A -> B``, or lavaan regressions.

    Parameters
    ----------
    text : str
        The model. Its notation is recognised from the text itself.

    Returns
    -------
    networkx.DiGraph
        Nodes carry ``exposure``, ``outcome``, ``latent``, ``adjusted`` and ``pos`` where the text
        gives them. ``A <-> B`` and ``A ~~ B`` each add a latent cause, named U1, U2 and so on.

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
    text = clean(text)
    if code := _R_CODE.match(text):
        raise refusal(
            _line_at(text, code.start(1)),
            "this is R code. Paste only the model, which is the text between its quotes.",
        )
    if header := _HEADER.match(text):
        if header[1].lower() != "dag":
            raise refusal(
                _line_at(text, header.start(1)),
                f"a {header[1]!r} cannot be read, only a 'dag'. "
                "Give each edge one direction, and begin with 'dag {'.",
            )
        return read_arrows(text, body=header.end())
    notations = (match.lastgroup for match in _FIRST_OPERATOR.finditer(text))
    return read_lavaan(text) if next(filter(None, notations), "") == "lavaan" else read_arrows(text)


def _line_at(text: str, offset: int) -> int:
    return text.count("\n", 0, offset) + 1
