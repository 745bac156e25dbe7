CLAIMS = [
    ("Nearly all in therapy do", "came_back['yes']", 0.95, 1),
    ("About half of the waiting list", "came_back['no']", 0.44, 0.56),
    ("NaN marks a gap", "six['Depression'].isna().sum()", 1, 3),
    ("a benefit of about 5 points", "answer(clinic)", -5.5, -4.5),
    ("the truth is 8", "therapy.true_effect()", -8.01, -7.99),
    ("moved to the truth", "therapy.estimate(patients, baseline=True).estimate", -8.5, -7.5),
    ("takes off 4 kg", "diet.true_effect()", -4.01, -3.99),
    ("only about 2.5", "answer(scales)", -2.7, -2.3),
    ("any closer?", "diet.naive_estimate(diet.sample(10_000)).estimate", -2.8, -2.2),
    ("two thirds of its sample", "(dogs.sample()['Weight'] == 1).mean()", 0.64, 0.69),
    ("8 for a young person", "dogs.sample()['Weight'].max()", 8, 8),
    ("One fifth of 10, plus four fifths of 1", "dogs.true_effect()", -2.85, -2.75),
    ("worth about 7 points", "answer(survey)", -7.5, -6.5),
    ("with them about 3", "weighted.estimate", -3.3, -2.6),
    ("the interval is wider", "weighted.se / survey.state.analysis().effect().se", 1.15, 2),
]

TASKS = {
    "judge_dropout": [
        "clinic.state.add_arrow('Early symptoms', 'Depression')",
        "clinic.state.add_arrow('Came back', 'Depression')",
        "clinic.state.edges = list(therapy.dag.edges)",
    ],
    "judge_scales": [
        "scales.state.add_arrow('Weighed', 'Weight gain')",
        "scales.state.edges = [('Diet', 'Weight gain'), ('Diet', 'Weighed')]",
        "scales.state.edges = list(diet.dag.edges)",
    ],
}

TOOLS = """
came_back = (patients["Came back"] == "yes").groupby(patients["Therapy"], observed=True).mean()
weighted = dogs.estimate(dogs.sample(), baseline=True)
"""
