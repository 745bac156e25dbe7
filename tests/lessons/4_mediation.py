CLAIMS = [
    ("about 7 mmHg lower", "answer(clinic)", -7.5, -6.5),
    ("about 6 go through salt", "split(routes)['indirect']", -6.5, -5.5),
    ("about 1 does not", "split(routes)['direct']", -1.5, -0.5),
    ("close to zero", "cooking.with_parameters(direct=6).true_effect()", -0.1, 0.1),
    ("most of the effect", "split(authors)['indirect'] / split(authors)['total']", 0.6, 1),
]

TASKS = {
    "judge_block": [
        "arrows.state.intervene('Salt', 8)",
        "arrows.state.intervene('Cooking class', 'yes')",
    ],
    "judge_support": [
        "authors.state.add_variable('Friends', latent=True)",
        "authors.state.add_arrow('Friends', 'Mood')",
        "authors.state.add_arrow('Friends', 'Optimism')",
    ],
}
