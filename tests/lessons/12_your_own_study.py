TOOLS = """
adjusted = review.state.estimate
unhidden = stand_in.with_parameters(hidden=0)
without_pull = unhidden.estimate(unhidden.sample(), our_dag, baseline=True)
report = mine.to_text("report")

def drawn(*names):
    dag = nx.compose(begun, nx.DiGraph([arrow for name in names for arrow in to_draw[name]]))
    return learner.with_dag(dag).effect("Volunteering", "Wellbeing").estimate
"""

CLAIMS = [
    ("1,500 retired people", "len(survey)", 1500, 1500),
    ("60 rows in 1,500", "tidy['Friends'].isna().sum()", 60, 60),
    ("more than halved it", "survey['Friends'].mean() / tidy['Friends'].mean()", 0, 0.5),
    ("The mean should be about 8", "tidy['Friends'].mean()", 7.6, 8.4),
    ("The raw gap is about 9", "answer(review, method='unadjusted')", 8.5, 9.5),
    ("it is about 5.4", "adjusted.estimate", 5.25, 5.55),
    ("Health moved the answer", "drawn() - drawn('Health')", 1, 4),
    ("Friends did not", "drawn('Health', 'Friends') - drawn('Health')", -0.02, 0.02),
    ("The groups overlap", "int(adjusted.poor_overlap)", 0, 0),
    ("finds no contradiction", "learner.test_dag()['violated'].sum()", 0, 0),
    ("could leave about 2", "moved_to['Health']", 1.6, 2.5),
    ("The truth is 4 points", "stand_in.true_effect()", 3.98, 4.02),
    ("outside the 95% interval", "adjusted.ci_low - stand_in.true_effect()", 0.3, 2),
    (
        "slide **Pull of being outgoing** to 0",
        "(without_pull.estimate - 4) / adjusted.se",
        -1.9,
        1.9,
    ),
    ("the stand-in takes its place", "answer(mine) - adjusted.estimate", -0.3, 0.3),
    ("one page with the DAG", "int('unmeasured confounder' in report and '<svg' in report)", 1, 1),
]

TASKS = {
    "judge_drawing": [
        "sketch.state.edges = [*begun.edges, *to_draw['Health']]",
        "sketch.state.edges = [*our_dag.edges, ('Age', 'Friends')]",
        "sketch.state.edges = our_dag.edges",
    ]
}
