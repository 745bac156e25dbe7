"""For each notebook: the numbers that its text claims, and a way through each of its tasks.

The code here runs in the notebook's kernel after its last cell. A claim is (words in the
notebook, an expression, its lowest and highest value for which the words are fair). A task is
listed by its judge, with steps that are each wrong in a different way until the last.
"""

CLAIMS = {
    "example_usage": [
        ("about 3.4 kg", "answer(explorer)", 3.3, 3.5),
        ("says 2.5 kg", "answer(explorer, method='unadjusted')", 2.45, 2.55),
        ("X raises Y by 1.1", "ATE", 1.0, 1.2),
        ("0.3 is direct", "ATEs['X->Y']", 0.2, 0.4),
        ("0.8 passes through M", "ATEs['X->M'] * ATEs['M->Y']", 0.7, 0.9),
        ("the second minus the first", "contrast.summary().loc['Y', 'estimate']", 1.0, 1.2),
    ],
    "1_seeing_and_doing": [
        ("about 6 more points", "answer(trial, method='unadjusted')", 5.5, 6.5),
        ("just 1 point", "campus.true_effect()", 0.99, 1.01),
        ("land near the truth", "campus.experiment().estimate", 0.5, 1.5),
        ("when you move Coffee from 1 to 5", "moved(what_if, 'Coffee', 1, 5) - true_gap", -1, 1),
    ],
    "2_confounding": [
        ("8 points more", "answer(studies, adjust=[])", 7.5, 8.5),
        ("about 3 points are left", "tutoring.estimate(tutoring.sample()).estimate", 2.5, 3.5),
        ("The true effect is 12", "burns.true_effect()", 0.115, 0.125),
        ("Half of all burns are severe", "(patients['Burn'] == 'severe').mean()", 0.47, 0.53),
        ("better for mild burns and for severe", "min(*gaps[:2], -gaps['All'])", 5, 100),
    ],
    "3_colliders_and_bad_controls": [
        ("about 4 points more pain", "answer(knees)", 3.5, 4.5),
        ("The truth is 4 points", "running.true_effect()", 3.99, 4.01),
        ("once you adjust for Physio", "answer(knees, adjust=['Physio'])", -9.4, -7.6),
        ("about 24 minutes", "answer(sleepers, method='unadjusted')", 23.5, 24.5),
        ("the truth is 10", "sleep_trial.true_effect()", 9.99, 10.01),
        ("almost the same", "(slopes.max(axis=1) - slopes.min(axis=1)).max()", 0, 0.06),
        ("0.25 at A", "scenarios.quartet()[0].true_effect()", 0.249, 0.251),
        ("1 elsewhere", "max(abs(s.true_effect() - 1) for s in scenarios.quartet()[1:])", 0, 0.01),
    ],
    "4_mediation": [
        ("about 7 mmHg lower", "answer(clinic)", -7.5, -6.5),
        ("about 6 go through salt", "split(routes)['indirect']", -6.5, -5.5),
        ("about 1 does not", "split(routes)['direct']", -1.5, -0.5),
        ("close to zero", "cooking.with_parameters(direct=6).true_effect()", -0.1, 0.1),
        ("most of the effect", "split(authors)['indirect'] / split(authors)['total']", 0.6, 1),
    ],
    "5_moderation_and_non_linearity": [
        ("almost no difference", "answer(fields)", -0.1, 0.1),
        ("costs about 1 tonne at 350 mm", "effect_at(fields, 350)", -1.2, -0.8),
        ("adds about 1 tonne at 850 mm", "effect_at(fields, 850)", 0.8, 1.2),
        ("curve near 570", "effect_at(fields, 570)", -0.1, 0.1),
        ("is close to zero", "answer(lab, method='linear')", -0.2, 0.2),
        ("some 25 points above", "moved(lab, 'Pressure', 0, 5)", 23, 27),
        ("adds about 3 calls", "answer(city, method='linear')", 2.5, 3.5),
        ("it prevents 4", "alerts.true_effect()", -4.01, -3.99),
    ],
    "6_a_real_study": [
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
    ],
}

TASKS = {
    "1_seeing_and_doing": {
        "judge_campaign": [
            "campaign.state.interventions = {'Stress': 30}",
            "campaign.state.interventions = {'Coffee': 0}",
            "campaign.state.interventions = {'Workload': 33}",
            "campaign.state.interventions = {'Workload': 25}",
        ]
    },
    "2_confounding": {
        "judge_drawing": ["agency.state.add_arrow('Family income', 'Exam mark')"],
    },
    "3_colliders_and_bad_controls": {
        "judge_choir": ["singers.state.adjusted = {'Museum visits'}", "singers.state.adjusted = []"]
    },
    "4_mediation": {
        "judge_block": [
            "arrows.state.intervene('Salt', 8)",
            "arrows.state.intervene('Cooking class', 'yes')",
        ],
        "judge_support": [
            "authors.state.add_variable('Friends', latent=True)",
            "authors.state.add_arrow('Friends', 'Mood')",
            "authors.state.add_arrow('Friends', 'Optimism')",
        ],
    },
    "5_moderation_and_non_linearity": {
        "judge_pressure": [f"lab.state.intervene('Pressure', {level})" for level in (1, 9, 5)]
    },
    "6_a_real_study": {
        "judge_illness": [
            "explorer.state.add_variable('Illness', latent=True)",
            "explorer.state.add_arrow('Illness', 'Quit smoking')",
            "explorer.state.add_arrow('Illness', 'Weight gain')",
        ]
    },
}

TOOLS = """
def question(view):
    return view.state.treatment, view.state.outcome

def answer(view, **options):
    return view.state.learner.effect(*question(view), **options).estimate

def split(view):
    return view.state.learner.mediation(*question(view))["estimate"]

def effect_at(view, value):
    curve = view.state.learner.moderation(
        *question(view), view.state.moderator, values=[value]
    )
    return curve["estimate"].item()

def moved(view, name, start, end):
    state = view.state
    runs = [state.learner.simulate(state.data, {name: value}) for value in (start, end)]
    return runs[1].mean(state.outcome) - runs[0].mean(state.outcome)
"""
