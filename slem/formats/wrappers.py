"""Finding the model inside R or Python code, quotes or a Markdown fence."""

import re

from slem.formats.text import ARROW, line_at, refusal

_FENCE = re.compile(r"^ *+(?:```|~~~)[\w{} ,=.-]*+$", re.MULTILINE)
_STRING = "|".join(
    rf"{opener}(?:(?!{closer})(?:\\?+[\s\S]))*+(?:{closer})?"
    for opener, closer in [('"""', '"""'), ("'''", "'''"), *("''", '""', "‘’", "“”")]
)
_PIECE = re.compile(
    rf"(?P<lead>(?P<first>\A(?:\s|#.*+)*+)|(?:<-|[=(,])(?:\s|#.*+)*+r?)?(?P<string>{_STRING})"
    r"|[#!].*|\bequal *+\(.*|\[[^\[\]\n]*+\]|\{[^{}\n]*+\}"  # quotes in these hold names and labels
    r"|(?P<dagify>\bdagify *+(?=\())|(?P<code>\b(?:library|require|dagitty)(?=\())"
    r"|(?P<edit>\b(?:paste0?|sprintf|glue|gsub|setVariableStatus)(?=\()|\+="
    r"|\blatents\( *+[\w.]++ *+\) *+(?:<-|=))"
)
_MODEL = re.compile(rf"~|{ARROW}|\b(?:dag|digraph)\s*+\{{| [EO1] @")
# A quoted name, or a piece of a longer model, is followed by something else.
_AFTER_VALUE = re.compile(r"(?!\s*+['\"+]) *+(?:\n|\Z|[,;#]|\)(?! *\*)|%>%|\|>)")
_AFTER_FIRST = re.compile(r"\s*+(?:\Z|%>%|\|>)")


def without_fences(text: str) -> str:
    return _FENCE.sub("", text)


def model_in_code(text: str) -> str | None:
    """The one string or `dagify` call that holds a model, on its own lines. None if not code."""
    pieces = list(_PIECE.finditer(text))
    models = [piece for piece in pieces if piece["dagify"] or _MODEL.search(piece["string"] or "")]
    if not any(piece["dagify"] or _is_whole_value(piece) for piece in models):
        models = []
    doubts = models[1:] + [piece for piece in pieces if piece["edit" if models else "code"]]
    if doubts:
        raise refusal(
            line_at(text, doubts[0].end()),
            "this code builds or changes a model, or holds several. "
            "Paste one finished model, as R prints it.",
        )
    if not models:
        return None
    (model,) = models
    if model["dagify"]:
        return "\n" * (line_at(text, model.start()) - 1) + text[model.start() :]
    quotes = 3 if model["string"][:3] in ('"""', "'''") else 1
    inside = model["string"][quotes:-quotes]
    if "\n" not in inside:
        inside = re.sub(r"(?<!\\)\\n", "\n", inside)
    return "\n" * (line_at(text, model.start("string")) - 1) + re.sub(r"\\([\\'\"])", r"\1", inside)


def _is_whole_value(piece: re.Match[str]) -> bool:
    after = _AFTER_VALUE if piece["first"] is None else _AFTER_FIRST
    is_closed = piece["string"].endswith(tuple("'\"’”"))
    return piece["lead"] is not None and is_closed and bool(after.match(piece.string, piece.end()))
