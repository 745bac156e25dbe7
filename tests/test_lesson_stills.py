"""What a lesson's benches leave in a saved notebook."""

from contextlib import closing

import pytest

from slem import DAGLearner, scenarios
from slem_widgets.bench import Bench


@pytest.mark.parametrize("part", ["overlap", "candidates", "two models"])
def test_a_bench_of_a_learner_leaves_its_plot_for_a_saved_notebook(part):
    scenario = scenarios.home_visits()
    learner = DAGLearner(scenario.dag, baseline=True).fit(scenario.sample(150))
    with closing(Bench(learner, part, treatment="Home visits", outcome="Distress")) as bench:
        bench._ipython_display_()
        bench.state.wait()
        assert "<img" in bench._keeper._output.output["data"]["text/html"]
