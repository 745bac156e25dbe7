CLAIMS = [
    ("1,629 US smokers", "len(nhefs.data)", 1629, 1629),
    ("428 had quit", "(nhefs.data['Quit smoking'] == 'yes').sum()", 428, 428),
    ("missing for 63", "len(nhefs.data) - len(weighed)", 63, 63),
    ("from 2.5 kg", "answer(explorer, method='unadjusted')", 2.45, 2.55),
    ("to more than 3 kg", "estimate.estimate", 3.05, 3.7),
    ("give or take 1 kg", "(estimate.ci_high - estimate.ci_low) / 2", 0.8, 1.2),
    ("regression agrees", "answer(explorer, method='linear') - estimate.estimate", -0.3, 0.3),
    ("age alone does much of that", "answer(explorer, method='linear', adjust=['Age'])", 2.9, 3.5),
    ("moved the answer only a little", "answer(explorer, method='linear', adjust=NOT_AGE)", 3, 3.5),
    ("goes closely with age", "nhefs.data['Age'].corr(nhefs.data['Years smoking'])", 0.8, 1),
    ("near 0 or 1", "(estimate.overlap['propensity'] - 0.5).abs().max()", 0, 0.48),
]

TASKS = {
    "judge_illness": [
        "explorer.state.add_variable('Illness', latent=True)",
        "explorer.state.add_arrow('Illness', 'Quit smoking')",
        "explorer.state.add_arrow('Illness', 'Weight gain')",
    ]
}

TOOLS = "NOT_AGE = sorted(set(estimate.adjusted_for) - {'Age'})"
