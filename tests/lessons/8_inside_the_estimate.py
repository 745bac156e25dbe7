TOOLS = """
import numpy as np

from slem.scenarios.two_models import effects
from slem_widgets.present.inside_estimate import two_models

on_a_line, on_a_bend = (Candidates.of(b.state.analysis()) for b in (contest, nurses))
lines = effects(*(target.fit(["LR"]) for target in two_models(nurses.state.analysis()).targets))
operated = two_models(surgeons.state.analysis()).targets[1]
blend = Candidates.of(surgeons.state.analysis()).chart.layers["blend"]
true_at_75 = hips.truth().mean("Walking distance", {"Frailty": 75, "Surgery": "yes"})
harm_at_75 = hips.truth().mean("Walking distance", {"Frailty": 75, "Surgery": "no"}) - true_at_75
mothers = visits.sample(100_000)
aged_30 = mothers[mothers["Age"].between(29, 31)]
"""

CLAIMS = [
    ("passes exactly through every dot", "on_a_line.scores['nearest row'][0]", 0.995, 1),
    ("Little or none", "on_a_line.weights['nearest row']", 0, 0.08),
    ("watch the weights", "on_a_line.weights['LR'] + on_a_line.weights['poly']", 0.7, 1.001),
    ("watch the weights", "on_a_line.weights['LR'] - on_a_bend.weights['LR']", 0.25, 1.001),
    ("has a 25% chance", "(aged_30['Home visits'] == 'yes').mean()", 0.235, 0.265),
    ("with both models spoiled", "lines.doubly_robust - regression", -0.1, 0.1),
    ("seem to do harm", "lines.doubly_robust", 2, 4),
    ("take 3 points off", "visits.true_effect()", -3.01, -2.99),
    ("almost no frail ones", "operated.x[operated.rows].max()", 50, 63),
    ("would harm the very frail", "harm_at_75", 40, 100),
    ("no candidate could know", "np.interp(75, blend.x, blend.y) - true_at_75", 50, 400),
    ("the warning under the answer", "int(board.state.estimate.poor_overlap)", 1, 1),
]

TASKS = {
    "judge_forest": [
        "contest.scenario.parameters = {'bend': 1, 'jump': 1}",
        "contest.scenario.parameters = {'bend': 1, 'jump': 20}",
    ],
    "judge_overlap": [
        "board.scenario.parameters = {'strictness': 0}",
        "board.scenario.parameters = {'strictness': 1}",
    ],
}
