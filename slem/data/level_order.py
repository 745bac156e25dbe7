"""Putting a column's labels in order: the reference first, and non-answers last."""

import re
from collections.abc import Sequence

from slem.data.scales import in_scale_order, words_of
from slem.data.text_values import split_answers

_CONTROL = re.compile(
    r"\b(?:controls?|cont|ctrl|ctl|placebo|pbo|sham|vehicle|saline|wait(?:ing)? ?list|wait|wlc?"
    r"|sugar pill|unvaccinated"
    r"|usual|tau|(?:standard|routine) (?:of )?(?:care|treatment|therapy)|soc|untreated|unexposed"
    r"|no (?:treatment|intervention)|comparison|comparator|reference|kontroll\w*|contrôle|témoin)\b"
)
_NO = "no|n|non|nein|nee|nej|nie|não|nao"
_NEGATION = re.compile(
    rf"\b(?:{_NO}|not|none|nothing|never|absent|negative|neg|off|without|\w+n t|kein\w*|nicht)\b"
    "(?! sure| binary)"
)
_ORDINARY = re.compile(
    r"\b(?:normal|healthy|standard|conventional|neutral|baseline|before|pre|only|alone)\b"
)
_FILLERS = {*"group arm condition only alone care treatment as".split()}


def in_default_order(labels: Sequence[str], coded: bool = False) -> list[str]:
    """Order labels that nobody arranged. `coded` says that they come in the order of a file."""
    answers, others = split_answers(labels if coded else sorted(labels, key=str.casefold))
    reference = _reference(answers)
    plain = len(answers) == 2 or _has_no(answers) or _CONTROL.search(words_of(reference or ""))
    if reference is None or not plain:
        if ordered := in_scale_order(answers):
            return ordered + others
        if reference is None or coded:
            return answers + others
    rest = [label for label in answers if label != reference]
    return [reference, *(in_scale_order(rest) or rest), *others]


def in_declared_order(labels: Sequence[str]) -> list[str]:
    """Keep an ordered category's order, unless it is a questionnaire's 1 = Yes, 2 = No.

    `read_stata` marks every labelled column as ordered, and leaves no other trace.
    """
    answers, others = split_answers(labels)
    if len(answers) == 2 or _has_no(answers):
        reference = _reference(answers, loosely=False)
        answers.sort(key=lambda label: label != reference)
    return answers + others


def _has_no(labels: Sequence[str]) -> bool:
    return any(re.fullmatch(rf"(?:\d+ )?(?:{_NO})", words_of(label)) for label in labels)


def _reference(labels: Sequence[str], loosely: bool = True) -> str | None:
    """The label that most plainly stands for no treatment, no exposure or no event.

    `loosely` also counts hints too weak to overrule a declared order: "Normal", "Unstable".
    """
    texts = [words_of(re.sub(r"[-−]$", " negative", label)) for label in labels]
    if all(map(_CONTROL.search, texts)) and in_scale_order(labels):  # low and high job control
        return None
    claims = []
    for label, text in zip(labels, texts, strict=True):
        opposite = re.sub(r"\b(?:non|un|in|im|dis)(?=\w{3})", "", text)
        plain = _CONTROL.search(text) or _NEGATION.search(text)
        if (
            plain
            or (loosely and opposite != text and opposite in texts)
            or re.match("non(?!binary)[a-z]{4}", text)
        ):
            # "Usual care" has a better claim than "Weight control" or "CBT plus usual care".
            rest = set(_NEGATION.sub("", _CONTROL.sub("", text)).split()) - _FILLERS
            claims.append((0, len(rest), label))
        elif loosely and _ORDINARY.search(text):
            claims.append((1, len(text.split()), label))
    return min(claims)[2] if claims else None
