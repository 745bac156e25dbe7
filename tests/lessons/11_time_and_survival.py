CLAIMS = [
    ("found only 5 or 6", "regressions.to_numpy().min()", -6.4, -5.5),
    ("roughly agree", "regressions.to_numpy().max()", -5.5, -4.6),
    ("take off 10 points", "counselling.true_effect()", -10.01, -9.99),
    ("Run the experiment", "counselling.experiment().estimate", -10.5, -9.5),
    (
        "and you have the Answer",
        "college.state.analysis().effect().estimate - by_summer - both['Controlled']",
        -0.1,
        0.1,
    ),
    ("About as many were seen", "percentages['Seen to relapse'].diff().abs().max()", 0, 3),
    ("about 5 percentage points", "answer(study, horizon=12)", -0.055, -0.04),
    ("The truth is about 26", "quitting.true_effect()", -0.265, -0.255),
    ("over 25 percentage points at 12", "answer(follow_up, horizon=12)", -0.29, -0.25),
    ("about 17 at 24", "answer(follow_up, horizon=24)", -0.18, -0.16),
    ("Both are near their truths", "replace(quitting, horizon=24).true_effect()", -0.18, -0.16),
]

TASKS = {
    "judge_smokers": [
        "study.state.add_arrow('Heavy smoker', 'Support group')",
        "study.state.edges = list(quitting.dag.edges)",
    ]
}
