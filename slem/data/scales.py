"""Recognising labels that lie along a scale, by their numbers or by their words."""

import re
from collections.abc import Sequence

Place = tuple[float, float]  # a step of the scale, and a nudge such as "very" or "under"

_MIDDLE = "neither|neutral|undecided|uncertain|unsure|not sure|maybe|same|no change|unchanged"
# Steps are parted by "<" and run upwards. The steps of a ladder's lower half deepen with "very".
_LADDERS = (
    "lowest|sedentary < low|lower|lo|small|short|light|weak|below|less < lower middle"
    " < medium|med|mid|middle|moderate|intermediate|average|normal|standard|same"
    " < upper middle < high|higher|hi|upper|large|long|heavy|strong|vigorous|above|more < highest",
    "none|no|absent|normal < minimal|trace < mild|slight|little < some < moderate"
    " < marked|severe|a lot < extreme|profound|critical|a great deal",
    "never|none < rarely|seldom|hardly ever|a little < occasionally < sometimes|some"
    " < half the time < often|frequently < usually|most|mostly < always|all",
    "not at all < several days < more than half < every day",
    f"terrible|awful < poor|bad < fair|average|ok|okay|{_MIDDLE} < good < excellent",
    f"worse|worsened|deteriorated|decreased < stable|{_MIDDLE} < better|improved|increased",
    f"no|not|false|oppose|negative < might|{_MIDDLE} < yes|true|support|favou?r|positive",
    f"difficult|hard < {_MIDDLE} < easy",
    "none|no < primary|less than high school < secondary|high school < some college < associate"
    " < tertiary|college|university|bachelors? < masters?|graduate|postgraduate < doctor(?:ate|al)",
    "never|non < former|ex|past|previous < current",
    "underweight < normal|healthy < overweight < obese|obesity",
    "pre|before|baseline < during|mid < post|after < follow up|followup",
)
_STRENGTHS = (
    "not at all < not < not very|not too|not so|hardly|very slightly|very little"
    " < slightly|a little|a bit|mildly|minimally < somewhat|partly|tend to|probably"
    " < moderately|fairly|rather|pretty < mostly|almost|nearly < (?!)"
    " < quite a bit|quite a lot|quite|considerably < very|much|a lot|highly|strongly|definitely"
    " < very much|very strongly < extremely < completely|totally|entirely"
)
_PLAIN = _STRENGTHS.split(" < ").index("(?!)")
_DAYS = {"min": 1 / 1440, "hour": 1 / 24, "day": 1, "week": 7, "month": 30.4, "year": 365}
_IN_FIGURES = {
    r"(?<=[1-9])[,. ](?=\d{3}\b)|(?<=\d0)[,. ](?=\d{3}\b)": "",
    r"(?<=\d),(?=\d)": ".",
    r"\bonce\b": "1",
    r"\btwice\b": "2",
    r"\b(?:several|few) times\b": "3",
    r"\bdaily\b": "1 a day",
    r"\b(?:every (day|week|month|year)|(week|month|year)ly)\b": r"1 a \1\2",
}


def words_of(label: str) -> str:
    """A label in lower case, with one space between its words."""
    parted = re.sub("(?<=[a-z])(?=[A-Z])", " ", label)
    return " ".join(re.findall(r"[^\W_]+", parted.casefold()))


def in_scale_order(labels: Sequence[str]) -> list[str] | None:
    """The labels from least to most, if each has a place of its own on one scale."""
    if not labels:
        return None
    texts = [words_of(label) for label in labels]
    words = " ".join(texts).split()
    opposites = [word for word in words if {p + word for p in ("un", "dis", "in", "im")} & {*words}]
    ladders = [*_LADDERS, *(f"(?:un|dis|in|im){word} < {_MIDDLE} < {word}" for word in opposites)]
    readings = [[_by_number(label) for label in labels]]
    readings += [[_by_words(text, ladder) for text in texts] for ladder in ladders]
    readings.append(_by_strength(texts))
    for places in readings:
        if None not in places and len(set(places)) == len(labels):
            return [label for _, label in sorted(zip(places, labels, strict=True))]
    return None


def _by_number(label: str) -> Place | None:
    """The place of "2 = Fair", "18-24", "under $10,000", "6 months" or "twice a week"."""
    text = label.casefold().replace("−", "-").replace("-inf", "under")
    for pattern, figures in _IN_FIGURES.items():
        text = re.sub(pattern, figures, text)
    if not (found := re.search(r"((?<![\w+])-)?\d*\.?\d+", text)):
        return None
    number = float(found[0])
    if unit := re.search(
        rf"(\ba |per |/)?(?<![a-z])({'|'.join(_DAYS)})(?:ute)?s?\b", text[found.end() :]
    ):
        number *= _DAYS[unit[2]] ** (-1 if unit[1] else 1)
    below = re.search(r"^(?:[<≤]|\W*(?:under|below|less|fewer|up to))|or (?:less|under)", text)
    above = re.search(r"[>≥+]|\b(?:over|above|more)\b", text)
    return number, -1 if below else bool(above)


def _by_words(text: str, ladder: str) -> Place | None:
    if (step := _step(text, ladder)) is None:
        return None
    strength = _step(text, _STRENGTHS)
    nudge = 0 if strength is None else strength - _PLAIN
    return step, -nudge if step < ladder.count("<") / 2 else nudge


def _by_strength(texts: Sequence[str]) -> list[Place | None]:
    """Degrees of one thing, as from "not at all happy" through "happy" to "very happy"."""
    shared = set.intersection(*(set(text.split()) for text in texts))
    steps = [_PLAIN if set(text.split()) == shared else _step(text, _STRENGTHS) for text in texts]
    return [None if step is None else (step, 0) for step in steps]


def _step(text: str, ladder: str) -> int | None:
    """The step that the text names first, taking the longest wording where several start there."""
    found = [
        (match.start(), -match.end(), step)
        for step, wordings in enumerate(ladder.split(" < "))
        if (match := re.search(rf"\b(?:{wordings})\b", text))
    ]
    return min(found)[2] if found else None
