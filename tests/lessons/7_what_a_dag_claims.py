TOOLS = """
from slem import DAGLearner, compare_dags

def caught(rows, samples):
    learners = (DAGLearner(draft, baseline=True).fit(road.sample(rows, s)) for s in range(samples))
    return sum(learner.test_dag()["violated"].any() for learner in learners) / samples

stories = compare_dags(
    survey.state.learner,
    {"phones": phones_first, "insomnia": [("Insomnia", "Scrolling"), ("Insomnia", "Low mood")],
     "collider": [("Scrolling", "Insomnia"), ("Low mood", "Insomnia")]},
    "Scrolling",
    "Low mood",
)
"""

CLAIMS = [
    ("the DAG had to be wrong", "caught(5000, 1)", 1, 1),
    ("close to the true 0.2", "road.true_effect()", 0.199, 0.201),
    ("close to the true 0.2", "after", 0.16, 0.24),
    ("Nearly half of the first answer", "1 - after / answer(council)", 0.38, 0.5),
    ("100 people are too few", "caught(100, 20)", 0, 0.25),
    ("a few thousand rows to catch this fault nearly every time", "caught(5000, 5)", 1, 1),
    ("It takes a few thousand", "caught(1000, 10)", 0, 0.8),
    ("adds nearly 4 points", "answer(survey)", 3.55, 4),
    ("the other that it adds none", "stories.loc['insomnia', 'estimate']", 0, 0),
    ("Both pass the test", "stories.loc[['phones', 'insomnia'], 'violations'].sum()", 0, 0),
    ("these data contradict it", "stories.loc['collider', 'violations']", 1, 1),
    ("finds no clear effect", "phones.experiment().p_value", 0.05, 1),
    ("In the second, it does nothing", "phones.true_effect()", 0, 0),
]

TASKS = {
    "judge_mending": [
        "council.state.edges = [('Traffic', 'Noise')]",
        "council.state.edges = road.dag.edges",
    ],
    "judge_size": [
        "pilot.state.add_arrow('Traffic', 'Blood pressure')",
        "pilot.state.undo(); pilot.scenario.rows = 5000",
    ],
    "judge_rival": [
        "survey.state.edges = [('Insomnia', 'Low mood')]",
        "survey.state.edges = [('Scrolling', 'Insomnia'), ('Low mood', 'Insomnia')]",
    ],
}
