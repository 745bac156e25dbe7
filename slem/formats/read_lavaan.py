"""Reading the arrows that lavaan regressions and covariances state."""

import re

import networkx as nx

from slem.formats.draft import Draft
from slem.formats.lavaan_names import recorded_names
from slem.formats.lavaan_tokens import split, statements
from slem.formats.text import Token, excerpt, refusal

_CONSTRAINT = "is a constraint, which a DAG cannot hold. Remove the line."
_UNREPRESENTABLE = {
    "=~": "defines a factor, which slem does not estimate. Put a scale score in the data and "
    "use that column, or draw the factor in DAGitty text as F [latent].",
    "<~": "defines a composite. Compute it as a column of the data, and use that column.",
    "~*~": "sets a scale factor, which a DAG cannot hold. Remove the line.",
    "|": "sets thresholds, which a DAG cannot hold. Remove the line.",
    ":": "makes an interaction, or a block such as 'group:', and a DAG has neither. Write y ~ a + "
    "b, which leaves the causes free to interact, and give the model for one group or level.",
    "arrow": "is an arrow among lavaan formulas. Use one notation: A -> B is B ~ A.",
    "==": _CONSTRAINT,
    "<": _CONSTRAINT,
    ">": _CONSTRAINT,
}
_OPERATORS = ("~", "~~", ":=")
# These two are matched against a modifier's token kinds, and against its text.
_MODIFIER = re.compile(r"name|quoted|(\( )?(- )?number( \))?|name \( .* \)")
_ZERO = re.compile(r"(?:c?\()?(?:-?(?:0++\.?+0*+|\.0++)(?:[eE][-+]?\d++)?,?)++\)?")
_MODIFIER_FUNCTIONS = ("c", "start", "label", "equal", "lower", "upper", "prior")


def read_lavaan(text: str) -> nx.DiGraph:
    reader = _Reader(recorded_names(text))
    for statement in statements(text):
        reader.read(statement)
    reader.check_labels()
    return reader.draft.finish()


class _Reader:
    def __init__(self, real_names: dict[str, str]) -> None:
        self.draft = Draft()
        self._real_names = real_names
        self._labels: list[Token] = []
        self._is_zero: dict[tuple[str, ...], bool] = {}

    def read(self, statement: list[Token]) -> None:
        operator = _operator(statement)
        at = statement.index(operator)
        if operator.kind == ":=":  # arithmetic on coefficients, which says nothing about arrows
            if at != 1 or statement[-1].kind not in ("name", "number", ")"):
                raise refusal(operator.line, "write a defined parameter as in ab := a*b.")
            return
        left = {self._variable(term, operator) for term in split(statement[:at], "+")}
        for term in split(statement[at + 1 :], "+"):
            *modifiers, target = split(term, "*", "?")
            zeros = [self._modifier_is_zero(modifier, operator) for modifier in modifiers]
            if operator.kind == "~" and _is_intercept(target):
                continue
            right = self._variable(target, operator)
            is_start_value = any(token.kind == "?" for token in term)
            self._relate(left, operator.kind, right, any(zeros) and not is_start_value, target[0])

    def check_labels(self) -> None:
        for label in self._labels:
            if self._real_names.get(label.text, label.text) in self.draft.graph:
                raise refusal(
                    label.line,
                    f"{excerpt(label.text)} is a variable, but before '*' it labels a coefficient. "
                    "For an interaction write y ~ a + b; otherwise choose another label.",
                )

    def _relate(self, left: set[str], operator: str, right: str, zero: bool, at: Token) -> None:
        others = left if operator == "~" else left - {right}  # X ~~ X is a variance
        for name in sorted(others):
            pair = (name, right) if operator == "~" else sorted((name, right))
            if self._is_zero.setdefault((operator, *pair), zero) != zero:
                raise refusal(
                    at.line,
                    f"{excerpt(f'{name} {operator} {right}')} is given both with and without 0*. "
                    "Keep one of the two.",
                )
        if zero:
            self.draft.count_stated(len(others), at.line)
        elif operator == "~":
            self.draft.add_arrows([right], others, at.line)
        else:
            self.draft.add_hidden_causes([right], others, at.line)

    def _variable(self, term: list[Token], operator: Token) -> str:
        if not term:
            raise refusal(operator.line, "a variable is missing. Write formulas as y ~ a + b.")
        if len(term) > 1 or term[0].kind not in ("name", "quoted"):
            raise refusal(
                term[0].line,
                f"{_shown(term)} is not one variable. Join variables with +, put an unusual name "
                "in `backticks`, and compute a transformed variable as a column of the data.",
            )
        name = self._real_names.get(term[0].text, term[0].text)
        self.draft.add_variable(name, term[0].line)
        return name

    def _modifier_is_zero(self, modifier: list[Token], operator: Token) -> bool:
        shape = " ".join(token.kind for token in modifier)
        unknown_call = shape.startswith("name (") and modifier[0].text not in _MODIFIER_FUNCTIONS
        if unknown_call or not _MODIFIER.fullmatch(shape):
            raise refusal(
                (modifier or [operator])[0].line,
                f"{_shown(modifier)} before '*' is not a label or a value. Write a*x or 0.5*x.",
            )
        if shape == "name":
            self._labels.append(modifier[0])
        return bool(_ZERO.fullmatch("".join(token.text for token in modifier)))


def _operator(statement: list[Token]) -> Token:
    for token in statement:
        if token.kind in _UNREPRESENTABLE:
            raise refusal(token.line, f"{excerpt(token.text)} {_UNREPRESENTABLE[token.kind]}")
    operators = [token for token in statement if token.kind in _OPERATORS]
    if not operators:
        raise refusal(
            statement[0].line,
            f"{_shown(statement)} is not a formula. Write y ~ a + b, end a line with + to "
            "continue it, or begin a comment with #.",
        )
    if len(operators) > 1:
        raise refusal(
            operators[1].line,
            "two formulas run together. Give each its own line, and look for a stray + before it.",
        )
    return operators[0]


def _is_intercept(term: list[Token]) -> bool:
    return [(token.kind, token.text) for token in term] in ([("number", "1")], [("number", "0")])


def _shown(tokens: list[Token]) -> str:
    return excerpt(" ".join(token.text for token in tokens))
