CLAIMS = [
    ("about 6 more points", "answer(trial, method='unadjusted')", 5.5, 6.5),
    ("just 1 point", "campus.true_effect()", 0.99, 1.01),
    ("land near the truth", "campus.experiment().estimate", 0.5, 1.5),
    ("when you move Coffee from 1 to 5", "moved(what_if, 'Coffee', 1, 5) - done_gap", -0.05, 0.05),
    ("by much less than that gap", "done_gap / seen_gap", 0.1, 0.3),
]

TASKS = {
    "judge_campaign": [
        "campaign.state.interventions = {'Stress': 30}",
        "campaign.state.interventions = {'Coffee': 0}",
        "campaign.state.interventions = {'Workload': 33}",
        "campaign.state.interventions = {'Workload': 25}",
    ]
}
