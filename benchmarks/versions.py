"""Do students' versions keep each scenario's story and trap? `python -m benchmarks.versions`."""

import argparse

import numpy as np

from slem import scenarios


def springs(scenario: scenarios.Scenario) -> bool:
    """Whether the naive interval misses the truth."""
    naive = scenario.naive_estimate(scenario.sample())
    return not naive.ci_low <= scenario.true_effect() <= naive.ci_high


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--students", type=int, default=30)
    names = [f"student {number}" for number in range(parser.parse_args().students)]
    for scenario in scenarios.catalogue():
        versions = [scenario.version(name) for name in names]
        truths = np.array([own.true_effect() for own in versions])
        arrows = dict(scenario.answer_key.acting.edges)
        counts = {
            "own strengths": [
                own.world.parameters != scenario.world.parameters for own in versions
            ],
            "same arrows": [dict(own.answer_key.acting.edges) == arrows for own in versions],
            "same sign": np.sign(truths) == np.sign(scenario.true_effect()),
            "trap springs": [springs(own) for own in versions],
        }
        found = ", ".join(f"{label} {sum(each)}" for label, each in counts.items())
        print(f"{scenario.title}: {found}; truth {truths.min():.3g} to {truths.max():.3g}")


if __name__ == "__main__":
    main()
