"""False alarms and power of the DAG test: `python -m benchmarks.independence`.

Finished data sets are kept, so pass --fresh after changing the test.
"""

from collections.abc import Callable
from functools import partial
from itertools import combinations

import networkx as nx
import numpy as np
import pandas as pd
from scipy.special import expit
from statsmodels.api import OLS

from benchmarks.study import Records, arguments, run
from slem import check_dag, datasets

Sample = tuple[pd.DataFrame, nx.DiGraph]
STUDIES = [
    "nonlinear",
    "many_confounders",
    "tutorial",
    "threshold_mediator",
    "binary_mediator",
    "rough_confounding",
    "spread_mediator",
]
STYLES = [
    "linear",
    "curved",
    "unequal spread",
    "skewed",
    "mixed types",
    "latent, missing",
    "groups",
]
CURVES: list[Callable[[np.ndarray], np.ndarray]] = [
    lambda v: v,
    np.square,
    np.abs,
    lambda v: np.sin(2 * v),
    lambda v: np.tanh(2 * v),
    lambda v: v > 0.4,
    lambda v: np.exp(v.clip(-3, 3) / 2),
]
LEFT_OUT = {"straight": CURVES[0], "U-shaped": CURVES[1]}
MODERATE = 0.3  # standard deviations of the child's noise, per standard deviation of the term


def scaled(values: np.ndarray) -> np.ndarray:
    values = values.astype(float)
    return (values - values.mean()) / (values.std() or 1.0)


def random_world(style: str, rows: int, seed: int, left_out: str | None = None) -> Sample:
    """Eight variables on a random DAG. `left_out` adds to the data an arrow the DAG lacks.

    That arrow's ends are stored in the graph attribute "left_out".
    """
    rng = np.random.default_rng([seed, STYLES.index(style)])
    names = [f"v{i}" for i in rng.permutation(8)]
    dag = nx.DiGraph()
    dag.add_nodes_from(names)
    dag.add_edges_from(pair for pair in combinations(names, 2) if rng.random() < 0.35)
    gaps = [pair for pair in combinations(names[1:], 2) if not dag.has_edge(*pair)]
    if style == "latent, missing":
        dag.nodes[names[0]]["latent"] = True
        gaps = [pair for pair in gaps if not dag.has_edge(names[0], pair[1])] or gaps
    cause, effect = dag.graph["left_out"] = gaps[rng.integers(len(gaps))]
    group = np.arange(rows) // 10
    values: dict[str, np.ndarray] = {}
    data = pd.DataFrame({"group": group})
    for name in names:
        parents = [scaled(values[parent]) for parent in dag.predecessors(name)]
        signal = np.zeros(rows)
        for parent in parents:
            curve = CURVES[0 if style == "linear" else rng.integers(len(CURVES))]
            signal += rng.choice([-1, 1]) * rng.uniform(0.5, 1.2) * scaled(curve(parent))
        if style != "linear" and len(parents) > 1:
            signal += 0.5 * parents[0] * parents[1]
        if left_out and name == effect:
            signal += MODERATE * scaled(LEFT_OUT[left_out](scaled(values[cause])))
        noise = rng.normal(size=rows)
        if style == "unequal spread" and parents:
            noise = scaled(noise * (0.3 + np.abs(parents[0])))
        elif style == "skewed":
            noise = scaled(np.exp(0.7 * noise) if rng.random() < 0.5 else rng.standard_t(4, rows))
        elif style == "groups":
            noise = scaled(noise + rng.normal(size=group.max() + 1)[group])
        data[name] = values[name] = signal + noise
        if style == "mixed types" and not (left_out == "U-shaped" and name == cause):
            values[name], data[name] = coarsened(values[name], rng)
        if style == "latent, missing":
            data[name] = data[name].mask(rng.random(rows) < 0.05)
    return data, dag


def coarsened(values: np.ndarray, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """As measured, and as recorded: continuous, binary, four labels, or a count."""
    kind = rng.integers(4)
    if kind == 1:
        values = values > np.quantile(values, rng.uniform(0.5, 0.9))
    elif kind == 2:
        values = np.searchsorted(np.quantile(values, [0.3, 0.6, 0.9]), values)
        return values, np.array(["north", "east", "south", "west"])[values]
    elif kind == 3:
        values = rng.poisson(12 * expit(scaled(values)))
    return values, values


def common_cause(shape: str, rows: int, seed: int) -> Sample:
    """Two variables that follow the same awkward function of their shared causes."""
    rng = np.random.default_rng(seed)
    a, b, c, first, second = rng.normal(size=(5, rows))
    shared = {
        "jump": 4.0 * (a > 0.37),
        "waves": 2 * np.sin(3 * a) + np.abs(b),
        "product": a * b + np.sin(a + c),
        "steep": a**3 + np.exp(b),
        "rare": a,
    }[shape]
    data = pd.DataFrame({"a": a, "b": b, "c": c, "x": shared + first / 2, "y": shared + second / 2})
    if shape == "rare":
        data["x"], data["y"] = a + 2 * first > 4, b + 2 * second > 4
    return data, nx.DiGraph((cause, effect) for cause in "abc" for effect in "xy")


def study(name: str, rows: int, seed: int) -> Sample:
    dataset = getattr(datasets, name)(rows, seed)
    return dataset.data, dataset.world.dag


WORLDS: dict[str, Callable[..., Sample]] = {
    **{f"random: {style}": partial(random_world, style) for style in STYLES},
    **{
        f"common cause: {shape}": partial(common_cause, shape)
        for shape in ["jump", "waves", "product", "steep", "rare"]
    },
    **{f"study: {name}": partial(study, name) for name in STUDIES},
}


def flagged(world: str, rows: int, seed: int, left_out: str | None = None) -> bool:
    """Whether the test flags the left-out arrow or, if there is none, anything at all."""
    data, dag = WORLDS[world](rows, seed, *([left_out] if left_out else []))
    table = check_dag(data, dag, groups="group" if world == "random: groups" else None)
    failures = [set(arrow) for arrow in table.loc[table["violated"], "arrow"]]
    return set(dag.graph["left_out"]) in failures if left_out else bool(failures)


def small_study(link: str, rows: int, seed: int) -> dict[str, bool]:
    """Whether this test, and a t-test of the coefficient, find X -> Y left out of X -> M -> Y."""
    x, m_noise, y_noise = np.random.default_rng(seed).normal(size=(3, rows))
    m = x / 2 + m_noise
    term = {"none": 0, "straight": 0.301 * x, "U-shaped": 0.25 * x**2}[link]  # partial r = 0.26
    data = pd.DataFrame({"X": x, "M": m, "Y": m / 2 + term + y_noise})
    return {
        "test_dag": bool(check_dag(data, "X -> M -> Y")["violated"].any()),
        "t-test": bool(OLS(data["Y"], data[["X", "M"]].assign(one=1)).fit().pvalues["X"] < 0.05),
    }


def trial(world: str, rows: int, seed: int, left_out: str | None) -> Records:
    if world == "one claim":
        found = small_study(left_out or "none", rows, seed)
    else:
        found = {world: flagged(world, rows, seed, left_out)}
    case = {"rows": rows, "measure": left_out or "false alarm"}
    return [{**case, "world": name, "share": flag} for name, flag in found.items()]


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--repeats", type=int, default=100)
    parser.add_argument("--rows", type=int, nargs="+", default=[150, 1000])
    parser.add_argument("--first-seed", type=int, default=1000)
    options = parser.parse_args()
    tasks = [
        (world, rows, options.first_seed + repeat, left_out)
        for world in WORLDS
        for rows in options.rows
        for repeat in range(options.repeats)
        for left_out in [None, *(LEFT_OUT if world.startswith("random") else [])]
    ]
    small = [
        ("one claim", rows, options.first_seed + repeat, left_out)
        for rows in (123, 200)
        for repeat in range(1000)
        for left_out in [None, *LEFT_OUT]
    ]
    for name, cases in [("one_claim", small), ("worlds", tasks)]:
        table = run(f"independence_{name}", trial, cases, options)
        shares = table.pivot_table("share", "world", ["rows", "measure"], sort=False)
        shares.loc["mean"] = shares.mean()
        print(shares.to_string(float_format="{:.1%}".format, na_rep=""))


if __name__ == "__main__":
    main()
