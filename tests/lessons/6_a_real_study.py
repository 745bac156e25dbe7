CLAIMS = [
    ("1,629 US smokers", "len(nhefs.data)", 1629, 1629),
    ("428 had quit", "(nhefs.data['Quit smoking'] == 'yes').sum()", 428, 428),
    ("missing for 63", "len(nhefs.data) - len(weighed)", 63, 63),
    ("from 2.5 kg", "answer(explorer, method='unadjusted')", 2.45, 2.55),
    ("to about 3.4 kg", "estimate.estimate", 3.3, 3.5),
    ("about 2.3 to", "estimate.ci_low", 2.15, 2.45),
    ("to 4.3 kg", "estimate.ci_high", 4.15, 4.45),
    ("regression agrees", "answer(explorer, method='linear') - estimate.estimate", -0.2, 0.2),
    ("Age alone accounts for much", "answer(explorer, adjust=['Age'])", 2.9, 3.5),
    ("near 0 or 1", "(estimate.overlap['propensity'] - 0.5).abs().max()", 0, 0.48),
]

TASKS = {
    "judge_illness": [
        "explorer.state.add_variable('Illness', latent=True)",
        "explorer.state.add_arrow('Illness', 'Quit smoking')",
        "explorer.state.add_arrow('Illness', 'Weight gain')",
    ]
}
