"""`fit` and `effect` beside DoubleML, EconML's causal forest and BART, on real covariates.

The peers' estimates are kept for every checkout, and --fresh runs slem alone again. Errors are in
the outcome's units on ACIC, and in its standard deviations on the surfaces. Brackets hold 95%
intervals from resampling the data sets. Seconds are CPU time on one thread.
"""

import re
from argparse import Namespace

import numpy as np
import pandas as pd

import slem
from benchmarks import study
from benchmarks.environments import SHARED_CACHE
from benchmarks.outside import acic, covariates, surfaces
from benchmarks.outside.trials import answers, fingerprint, group_of, problem_named, trial

PEERS = ["doubleml", "econml", "stochtree"]


def estimates(names: list[str], options: Namespace) -> pd.DataFrame:
    # ACIC has no variants, so its results serve them all.
    sets = [(n, v) for n in names for v in ([0] if n in acic.NAMES else options.variants)]
    sets = [(*which, fingerprint(*which)) for which in sets]
    for_peers = Namespace(**vars(options) | {"fresh": options.fresh_peers})
    found = []
    for package in options.packages:
        kept = (options, study.CACHE) if package == "slem" else (for_peers, SHARED_CACHE)
        tasks = [(package, *which) for which in sets]
        found.append(study.run(f"outside_{package}", trial, tasks, *kept))
    return pd.concat(found, ignore_index=True)


def by_data_set(records: pd.DataFrame) -> pd.DataFrame:
    """Each method's errors. A set's name recurs once for each variant."""
    numbered = records.assign(draw=records.groupby(["set", "method"]).cumcount())
    return numbered.pivot_table("error", ["set", "draw"], "method", sort=False)


def summary(records: pd.DataFrame) -> pd.DataFrame:
    errors = by_data_set(records)
    resamples = np.random.default_rng(0).integers(len(errors), size=(4000, len(errors)))
    rmse = (errors**2).mean() ** 0.5
    resampled = (errors.to_numpy()[resamples] ** 2).mean(axis=1) ** 0.5
    resampled = pd.DataFrame(resampled, columns=errors.columns)
    methods = records.groupby("method", sort=False)
    table = {"RMSE": _with_interval(rmse, resampled)}
    if "slem" in errors:
        paired = resampled.sub(resampled["slem"], axis=0)
        table["minus slem's"] = _with_interval(rmse - rmse["slem"], paired).drop("slem")
    table["cover"] = methods["covers"].sum().map(lambda count: f"{count} of {len(errors)}")
    means = methods[["width", "row error", "seconds"]].mean().round(3)
    return pd.DataFrame(table).join(means).loc[means.index]


def _with_interval(values: pd.Series, resampled: pd.DataFrame) -> pd.Series:
    low, high = resampled.quantile(0.025), resampled.quantile(0.975)
    return pd.Series({m: f"{values[m]:.3f} ({low[m]:.3f} to {high[m]:.3f})" for m in values.index})


def report_accuracy(names: list[str], options: Namespace) -> None:
    records = estimates(names, options)
    groups = dict(list(records.groupby(records["set"].map(group_of).to_numpy(), sort=False)))
    simulated = records[~records["set"].isin(acic.NAMES)]
    if len(simulated):
        groups["All surfaces"] = simulated
    for title, group in groups.items():
        print(f"\n{title}\n{summary(group).to_string(na_rep='', index_names=False)}")
    if options.each:
        print(by_data_set(records).round(3).to_string())


def report_times(names: list[str], variant: int) -> None:
    """Turn about, so that a change in the machine's load falls on both. Nothing is kept."""

    def seconds(name: str) -> dict[str, float]:
        problem = problem_named(name, variant)
        return {p: answers(p, problem)[0]["seconds"] for p in ("slem", "doubleml")}

    with slem.monitor(lambda fraction, text: None):
        seconds(next(iter(surfaces.DESIGNS)))  # so that neither pays for its imports
        times = pd.DataFrame({name: seconds(name) for name in names}).T
    table = times.groupby(group_of, sort=False).mean()
    table["ratio"] = table["slem"] / table["doubleml"]
    table["worst set's ratio"] = (times["slem"] / times["doubleml"]).groupby(group_of).max()
    print(f"Mean CPU seconds on one thread\n{table.round(2).to_string()}")


def main() -> None:
    parser = study.arguments(__doc__)
    packages = ["slem", *PEERS]
    parser.add_argument("--variants", type=int, nargs="+", default=[7], help="40 surfaces each")
    parser.add_argument("--only", help='a pattern, such as "ACIC", "stepped" or "750 rows"')
    parser.add_argument("--packages", nargs="+", choices=packages, default=packages)
    parser.add_argument("--fresh-peers", action="store_true", help="forget the peers' results")
    parser.add_argument("--each", action="store_true", help="also list each data set's errors")
    parser.add_argument("--times", action="store_true", help="only time slem beside DoubleML")
    options = parser.parse_args()
    pattern = options.only or ("ACIC|750 rows" if options.times else "")
    names = [name for name in [*acic.NAMES, *surfaces.DESIGNS] if re.search(pattern, name)]
    if not names:
        parser.error(f"No data set's name matches {pattern!r}.")
    if options.times:
        report_times(names, options.variants[0])
    else:
        report_accuracy(names, options)
    print("", acic.CREDIT, covariates.CREDIT, sep="\n")


if __name__ == "__main__":
    main()
