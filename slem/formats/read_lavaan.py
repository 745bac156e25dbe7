"""Reading the arrows that lavaan regressions and covariances state."""

import re

import networkx as nx

from slem.formats.draft import Draft
from slem.formats.lavaan_names import recorded_names, recorded_selection
from slem.formats.lavaan_tokens import split, statements
from slem.formats.text import Token, excerpt, refusal

_UNREPRESENTABLE = {
    "=~": "defines a factor, which slem does not estimate. Put a scale score in the data and "
    "use that column, or draw the factor in DAGitty text as F [latent].",
    "<~": "defines a composite. Compute it as a column of the data, and use that column.",
    "~*~": "sets a scale factor, which a DAG cannot hold. Remove the line.",
    "|": "sets thresholds, which a DAG cannot hold. Remove the line.",
    "arrow": "is an arrow among lavaan formulas. Use one notation: A -> B is B ~ A.",
}
_OPERATORS = ("~", "~~", ":=", "==", "<", ">")
# These two are matched against a modifier's token kinds, and against its text.
_MODIFIER = re.compile(r"name|quoted|(\( )?(- )?number( \))?|name \( .* \)")
_ZERO = re.compile(r"(?:c?\()?(?:-?(?:0++\.?+0*+|\.0++)(?:[eE][-+]?\d++)?,?)++\)?")
_MODIFIER_FUNCTIONS = ("c", "start", "label", "equal", "lower", "upper", "prior")


def read_lavaan(text: str) -> nx.DiGraph:
    reader = FormulaReader(recorded_names(text))
    for statement in statements(text):
        reader.read(statement)
    for name in recorded_selection(text) & reader.draft.graph.nodes.keys():
        reader.draft.graph.nodes[name]["selected"] = True
    return reader.finish()


class FormulaReader:
    def __init__(self, real_names: dict[str, str]) -> None:
        self.draft = Draft()
        self._real_names = real_names
        self._labels: list[Token] = []
        self._is_zero: dict[tuple[str, ...], bool] = {}
        self._beside_products: list[tuple[str, set[str], int]] = []

    def read(self, statement: list[Token]) -> None:
        operator = _operator(statement)
        at = statement.index(operator)
        if operator.kind not in ("~", "~~"):
            self._about_coefficients(statement[:at], operator, statement[at + 1 :])
            return
        lefts = [self._factors(term, operator) for term in split(statement[:at], "+")]
        singles = {name for left in lefts if len(left) == 1 for name in left}
        for term in split(statement[at + 1 :], "+"):
            *modifiers, target = split(term, "*", "?")
            zeros = [self._modifier_is_zero(modifier, operator) for modifier in modifiers]
            if operator.kind == "~" and _is_intercept(target):
                continue
            right = self._factors(target, operator)
            zero = any(zeros) and not any(
                token.kind == "?" for token in term
            )  # 0?x only starts at 0
            if len(right) == 1:
                self._relate(singles, operator.kind, min(right), zero, target[0])
            self.draft.count_stated(len(lefts) - len(singles) * (len(right) == 1), operator.line)
            for left in lefts:
                if not zero and max(len(left), len(right)) > 1:
                    self._product(left, operator, right)

    def finish(self) -> nx.DiGraph:
        for label in self._labels:
            if self._real_names.get(label.text, label.text) in self.draft.graph:
                raise refusal(
                    label.line,
                    f"{excerpt(label.text)} is a variable, but here it labels a coefficient. "
                    "For an interaction write y ~ a:b; otherwise choose another label.",
                )
        graph = self.draft.finish()
        effects = {name: nx.descendants(graph, name) for name in graph}
        for name, factors, line in self._beside_products:
            if any(name in effects[factor] for factor in factors):
                raise refusal(
                    line,
                    f"{excerpt(name)} covaries with a product of its causes. Remove that, or say "
                    f"which shares a hidden cause with it, as in {name} ~~ {min(factors)}.",
                )
        return graph

    def _about_coefficients(self, left: list[Token], operator: Token, right: list[Token]) -> None:
        """A defined parameter or a constraint says nothing about arrows, unless it removes one."""
        unfinished = not left or not right or right[-1].kind not in ("name", "number", ")")
        if unfinished or (operator.kind == ":=" and len(left) > 1):
            raise refusal(operator.line, "write a definition as ab := a*b, a constraint as a == b.")
        sides = [side[0] for side in (left, right) if len(side) == 1]
        if (
            operator.kind == "=="
            and len(sides) == 2
            and any(_ZERO.fullmatch(s.text) for s in sides)
        ):
            raise refusal(operator.line, "this constraint may remove an arrow. Write y ~ 0*x.")
        if operator.kind != ":=":
            self._labels += sides

    def _product(self, left: list[str], operator: Token, right: list[str]) -> None:
        if operator.kind == "~" and len(left) > 1:
            raise refusal(operator.line, "a product has no causes of its own. Give its factors'.")
        if operator.kind == "~":
            self.draft.link(right[:1], "->", left, operator.line)
            for other in right[1:]:
                self.draft.moderate(right[:1], left, other, operator.line)
            return
        # A product covaries with its factors, and with their relatives, with no hidden cause.
        fewer, factors = sorted((set(left), set(right)), key=len)
        if len(fewer) == 1 and not fewer <= factors:
            self._beside_products.append((min(fewer), factors, operator.line))

    def _factors(self, term: list[Token], operator: Token) -> list[str]:
        """In the order written, since the later ones moderate the first one's arrow."""
        return list(dict.fromkeys(self._variable(factor, operator) for factor in split(term, ":")))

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
        else:
            self.draft.link([right], "->" if operator == "~" else "<->", others, at.line)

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
    if not operators and [token.kind for token in statement[1:2]] == [":"]:
        raise refusal(statement[0].line, "a DAG has no blocks. Give one group's or level's model.")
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
