"""Any text as LaTeX that pdfLaTeX compiles with no package."""

import re
import unicodedata

from slem.formats.text import printable

_GREEK = """alpha beta gamma delta varepsilon zeta eta theta iota kappa lambda mu nu xi pi rho
    varsigma sigma tau upsilon varphi chi psi omega Gamma Delta Theta Lambda Xi Pi Sigma Phi Psi
    Omega mu Delta"""
_SYMBOLS = "geq leq neq approx sim infty rightarrow leftarrow leftrightarrow uparrow downarrow in"
_MATH = zip(
    "αβγδεζηθικλμνξπρςστυφχψωΓΔΘΛΞΠΣΦΨΩµ∆≥≤≠≈∼∞→←↔↑↓∈", f"{_GREEK} {_SYMBOLS}".split(), strict=True
)
_COMMANDS = {
    **{char: "\\" + char for char in "{}$&#_%"},
    **{char: rf"\ensuremath{{\{name}}}" for char, name in _MATH},
    **dict(zip("ΑΒΕΖΗΙΚΜΝΟΡΤΥΧο", "ABEZHIKMNOPTYXo", strict=True)),
    "\\": r"\textbackslash{}",
    "^": r"\textasciicircum{}",
    "~": r"\textasciitilde{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "`": r"\textasciigrave{}",
    '"': r"\texttt{\char34}",  # the default text font has no straight double quote
    "-": "-{}",  # two in a row would join into a dash
    "−": r"\ensuremath{-}",
    "′": r"\ensuremath{'}",
}
_AS_THEY_ARE = "ßæÆœŒøØłŁı¡¿€£¥¢§°±×÷·½¼¾‰–—‘’“”…"
_ACCENTS = dict(
    zip(
        "\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0323\u0327\u0328",
        "`'^~=u.\"rHvdck",
        strict=True,
    )
)
_SCRIPTS = {"<sub>": r"\textsubscript", "<super>": r"\textsuperscript"}


def latex_text(text: str) -> str:
    visible = "".join(map(printable, " ".join(unicodedata.normalize("NFC", text).split())))
    return "".join(map(_letter, re.findall(".[\u0300-\u036f]{0,3}", visible)))


def _letter(letter: str) -> str:
    """One character, with its accents."""
    if letter in _COMMANDS or letter.isascii() or letter in _AS_THEY_ARE:
        return _COMMANDS.get(letter, letter)
    parts = unicodedata.normalize("NFD", letter)
    base, accent = parts[:-1], parts[-1]
    if base and accent in _ACCENTS:
        # The default font encoding lacks the ogonek.
        command = r"UseTextAccent{T1}{\k}" if _ACCENTS[accent] == "k" else _ACCENTS[accent]
        return rf"\{command}{{{_letter(base)}}}"
    if script := _SCRIPTS.get(unicodedata.decomposition(letter[0]).partition(" ")[0]):
        return f"{script}{{{latex_text(unicodedata.normalize('NFKC', letter))}}}"
    # XeLaTeX and LuaLaTeX take any character. pdfLaTeX would stop, so it shows the number.
    return "".join(
        _letter(char)
        if char.isascii()
        else rf"\ifdefined\Umathchar {char}\else[U+{ord(char):04X}]\fi{{}}"
        for char in letter
    )
