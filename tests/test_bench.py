"""Each part that a bench can show."""

from slem import scenarios
from slem_widgets.bench import PARTS, Bench


def test_every_part_draws_follows_a_new_sample_and_closes():
    bench = Bench(scenarios.confounding(), *PARTS, baseline=True)
    bench.state.wait()
    first = bench.parts["sensitivity"].text.value
    bench.scenario.new_sample()
    bench.state.wait()
    assert not bench.state.error
    assert "Family income" in first and bench.parts["sensitivity"].text.value != first
    bench.close()
    assert all(part.comm is None for part in bench.parts.values())
