CLAIMS = [
    ("about 4 points more pain", "answer(knees)", 3.5, 4.5),
    ("The truth is 4 points", "running.true_effect()", 3.99, 4.01),
    (
        "once you adjust for Physio",
        "answer(knees, adjust=['Physio']) - lesson.cards['physio-number'].answer",
        -0.1,
        0.1,
    ),
    ("about 24 minutes", "answer(sleepers, method='unadjusted')", 23.5, 24.5),
    ("the truth is 10", "sleep_trial.true_effect()", 9.99, 10.01),
    ("almost the same", "(slopes.max(axis=1) - slopes.min(axis=1)).max()", 0, 0.06),
    ("0.25 at A", "scenarios.quartet()[0].true_effect()", 0.249, 0.251),
    ("1 elsewhere", "max(abs(s.true_effect() - 1) for s in scenarios.quartet()[1:])", 0, 0.01),
]

TASKS = {
    "judge_choir": ["singers.state.adjusted = {'Museum visits'}", "singers.state.adjusted = []"]
}
