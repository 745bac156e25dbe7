CLAIMS = [
    ("over 10 points fitter", "answer(firm, method='unadjusted')", 10, 11),
    ("between 5 and 6 points", "answer(firm, instrument='Voucher')", 5, 6),
    (
        "The DAG can find this route too",
        "answer(firm, instrument='Voucher') - extra_fitness / extra_share",
        -0.1,
        0.1,
    ),
    ("worth about 4 points", "vouchers.experiment().estimate", 3.6, 4.4),
    ("larger answer is also right", "vouchers.true_effect()", 5.3, 6),
    ("enormous", "weak.ci_high", 20, 1000),
    ("includes zero", "weak.ci_low", -1000, -5),
    ("a weak instrument", "weak.first_stage_f", 0, 10),
    ("about 3 points lower", "answer(office, method='unadjusted')", -3.4, -2.6),
    ("about 20 minutes of light", "steps['Lamp']", 18, 22),
    ("about 0.2 points", "steps['Bright light']", 0.18, 0.22),
    ("makes about 4 points", "answer(office)", 3.6, 4.4),
]

TASKS = {
    "judge_window": [
        "office.state.add_arrow('Lamp', 'Mood')",
        "office.state.edges = [*lamps.dag.edges, ('Winter blues', 'Bright light')]",
    ]
}

TOOLS = """
pennies = vouchers.with_parameters(nudge=0.1)
weak = pennies.estimate(pennies.sample(), baseline=True)
steps = office.state.learner.path_effects(intervals=False).set_index("source")["estimate"]
"""
