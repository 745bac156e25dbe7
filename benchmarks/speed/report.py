"""The measurements beside what we allow, with the worst first."""

import pandas as pd

from benchmarks.speed.inputs import INPUTS
from benchmarks.speed.refusals import PAST_A_LIMIT

_CHEAP_AFTER_A_FIT = [
    *("effect", "moderation", "moderation set", "response_curve", "response_curve of a dose")
]
_MOST_FITS = {
    **{("tutorial, 15,000 rows", call): 0.5 for call in _CHEAP_AFTER_A_FIT},
    ("tutorial, 15,000 rows", "mediation"): 1,
    ("200 variables, 1,500 rows", "test_dag"): 1,
    ("200 variables, 15,000 rows", "test_dag"): 1,
}
_MOST_GROWTH = 12
_MOST_SECONDS_TO_REFUSE = 1
_MOST_MB = 4096
# Smaller amounts are mostly noise, so growth is counted from these at the least.
_FLOORS = pd.Series({"seconds": 0.02, "added MB": 20})
_MEASURED = ["seconds", "peak MB", "added MB"]


def tabulated(records: pd.DataFrame) -> pd.DataFrame:
    """By input and call, with the cost in fits, and the growth from a tenth of the rows."""
    table = records.set_index(["input", "call"]).reindex(columns=["status", *_MEASURED, "message"])
    table = table.astype(dict.fromkeys(_MEASURED, float))
    names, calls = (table.index.get_level_values(level) for level in ("input", "call"))
    done = table.loc[table["status"] == "ok", _FLOORS.index]
    fits = done["seconds"].reindex([(name, "fit") for name in names])
    table["fits"] = table["seconds"] / fits.to_numpy()
    smaller = done.reindex(list(zip(map(_tenth_of, names), calls, strict=True)))
    growth = table[_FLOORS.index] / smaller.clip(lower=_FLOORS, axis=1).to_numpy()
    table[["time growth", "memory growth"]] = growth
    return table


def _tenth_of(name: str) -> str:
    if name == PAST_A_LIMIT:
        return ""
    wanted = INPUTS[name].family, INPUTS[name].rows / 10
    return next((other for other, it in INPUTS.items() if (it.family, it.rows) == wanted), "")


def _against_targets(table: pd.DataFrame, refusal: pd.Series) -> pd.DataFrame:
    limits = {
        "fits": table.index.map(_MOST_FITS.get).astype(float),
        "time growth": _MOST_GROWTH,
        "memory growth": _MOST_GROWTH,
        "peak MB": _MOST_MB,
        "seconds": refusal.map({True: _MOST_SECONDS_TO_REFUSE}),
    }
    parts = [
        pd.DataFrame({"measure": measure, "found": table[measure], "allowed": allowed})
        for measure, allowed in limits.items()
    ]
    found = pd.concat(parts).dropna()
    found["times allowed"] = found["found"] / found["allowed"]
    return found.sort_values("times allowed", ascending=False)


def show(table: pd.DataFrame, top: int) -> None:
    refusal = pd.Series(table.index.get_level_values("input") == PAST_A_LIMIT, table.index)
    failed = table["status"] != refusal.map({True: "refused", False: "ok"})
    targets = _against_targets(table, refusal)
    by_measure = {name: targets[targets["measure"] == name] for name in ("fits", "seconds")}
    calls = table[~refusal].drop(columns=["status", "message"])
    sections = {
        "Not answered, or not refused": table.loc[failed, ["status", "seconds", "message"]],
        "Targets missed": targets[targets["times allowed"] > 1],
        "Targets in fits": by_measure["fits"],
        "Slowest refusals": by_measure["seconds"].head(top),
        "Steepest growth for ten times the rows": targets[
            targets["measure"].str.endswith("growth")
        ].head(top),
        "Dearest in fits": calls.dropna(subset="fits").nlargest(top, "fits"),
        "Slowest": calls.nlargest(top, "seconds"),
        "Most memory": calls.nlargest(top, "peak MB"),
    }
    missed = len(sections["Targets missed"])
    print(f"{len(table):,} calls. Failed: {failed.sum()}. Targets missed: {missed}.")
    for title, rows in sections.items():
        if len(rows):
            text = rows.round(3).reset_index().to_string(index=False, na_rep="", max_colwidth=90)
            print(f"\n{title}\n{text}")
