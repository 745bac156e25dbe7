CLAIMS = [
    ("about 7 mmHg lower", "answer(clinic)", -7.5, -6.5),
    ("about 6 go through salt", "split(routes)['indirect']", -6.5, -5.5),
    ("about 1 does not", "split(routes)['direct']", -1.5, -0.5),
    ("close to zero", "cooking.with_parameters(direct=6).true_effect()", 0, 0),
    ("All three agree", "np.ptp([direct, held_still(arrows), split(routes)['direct']])", 0, 0.05),
    ("differs a little", "abs(answer(clinic, adjust=['Salt']) - direct)", 0.05, 1),
    ("to within about 1 mmHg", "1.96 * split(routes, 'se')['direct']", 0.8, 1.3),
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

TOOLS = """
import numpy as np

def held_still(view):
    state = view.state
    settings = [{"Salt": 6, "Cooking class": arm} for arm in ("no", "yes")]
    no, yes = (state.learner.simulate(state.data, held).mean(state.outcome) for held in settings)
    return yes - no
"""
