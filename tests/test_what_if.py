"""The notebook on *What If* runs, meets the book's figures, and says what is so."""

import nbformat
from nbformat.v4 import new_code_cell

from tests.kernel import ROOT, run_cleanly

# An expression, the book's figure as its own programs give it, and how far off ours may be.
# That is half a standard error, or only rounding where the method is the book's own.
FIGURES = [
    ("crude.estimate", 2.541, 0.001),
    ("complete.estimate", 3.44, 0.26),
    ("effect.estimate", 3.50, 0.26),
    ("effect.ci_low", 2.47, 0.26),
    ("effect.ci_high", 4.53, 0.26),
    ("doses[0]", 2.00, 0.3),
    ("doses[1]", 0.90, 0.65),
    ("if_none", 1.66, 0.11),
    ("if_all", 5.18, 0.24),
    ("g_estimate", 3.446, 0.26),
    ("(women - men).estimate", -0.16, 0.52),
    ("regression.estimate", 3.46, 0.22),
    ("by_score.estimate", 3.55, 0.46),  # a whole one, as the score itself is another model's
    ("by_price.estimate", 2.396, 0.001),
    ("by_price.first_stage_f", 0.82, 0.01),
    ("by_price.n", 1476, 0),
    ("observed", (82.0, 76.2), 0.05),
    ("standardised", (80.6, 80.4), 0.9),
    ("doubly_robust", (80.5, 80.7), 0.9),
]
# Words of the notebook, and what must hold for them to be fair.
CLAIMS = {
    "from 0.31 standard deviations to under 0.1": "round(age.before, 2) == 0.31 > 0.1 > age.after",
    "None stands out": "len(ranking) == 9 and ranking['p_adjusted'].min() > 0.05",
    "pay with wider intervals": "light.ci_high - light.ci_low > 2.6 and heavy.se > 0.85",
    "the explorer refuses": "refused.state.refusal.instruments == ('High price',)",
    "an effect of any size": "by_price.interval() == (-np.inf, np.inf)",
    "give or take about 4 points": "abs(gap.estimate) < 0.01 and 0.035 < 1.96 * gap.se < 0.045",
    "such as an illness": "learner.single_changes(QUIT, GAIN, most=0)['answer'][0] == 'lost'",
}
SETUP = """
import numpy as np
age, gap = learner.balance(QUIT, GAIN).loc["Age"], deaths.estimate
assert explorer.estimate.estimate == effect.estimate
assert np.isclose(doubly_robust[0] - doubly_robust[1], 100 * gap.estimate)
"""


def test_it_runs_and_meets_the_books_figures(tmp_path):
    notebook = nbformat.read(ROOT / "what_if.ipynb", as_version=4)
    text = "\n".join(cell.source for cell in notebook.cells)
    assert [words for words in CLAIMS if words not in text] == []
    checks = [SETUP, *(f"assert {claim}" for claim in CLAIMS.values())]
    for ours, book, leeway in FIGURES:
        checks.append(f"np.testing.assert_allclose({ours}, {book}, rtol=0, atol={leeway})")
    notebook.cells += map(new_code_cell, checks)
    run_cleanly(notebook, tmp_path)
    assert list(tmp_path.iterdir()) == []
