import numpy as np
import pandas as pd

import slem

TRIANGLE = [("Z", "X"), ("Z", "Y"), ("X", "Y")]
QUICK = ["LR", "poly"]


def fit(dag, data, **options):
    return slem.DAGLearner(dag, **options).fit(data)


def contrast(learner, data, treatment="X", outcome="Y", values=(0, 1), **options):
    control, treated = (learner.infer(data, {treatment: v}, **options)[outcome] for v in values)
    return (treated - control).mean()


def normals(count, rows, seed=0):
    return np.random.default_rng(seed).normal(size=(count, rows))


def trial():
    """30 of 100 controls and 80 of 100 treated respond."""
    return pd.DataFrame(
        {"X": [0] * 100 + [1] * 100, "Y": [1] * 30 + [0] * 70 + [1] * 80 + [0] * 20}
    )


def with_latents(edges, *names):
    dag = slem.as_dag(edges)
    for name in names:
        dag.nodes[name]["latent"] = True
    return dag


def coin(chances, seed=1):
    return np.random.default_rng([seed, 7]).binomial(1, chances)


def lose(values, chances, seed=3):
    return np.where(np.random.default_rng([seed, 8]).random(len(values)) < chances, np.nan, values)


def assert_near(found, truth, widest):
    """Within one and a half intervals' reach, about 3 standard errors, of a narrow interval."""
    estimate, low, high = (np.asarray(getattr(found, n)) for n in ("estimate", "ci_low", "ci_high"))
    assert np.all(estimate - 1.5 * (estimate - low) < truth), found
    assert np.all(truth < estimate + 1.5 * (high - estimate)), found
    assert np.all(high - low < widest), found
