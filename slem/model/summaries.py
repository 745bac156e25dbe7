"""Tables that show how each variable was modelled."""

import pandas as pd

from slem.data.censored_time import CensoredTime
from slem.model.model import Model


def model_summary(model: Model) -> pd.DataFrame:
    records = [
        (
            name,
            mechanism.child.kind,
            ", ".join(variable.name for variable in mechanism.inputs),
            len(mechanism.rows),
            model.table.size - mechanism.usable,
            "Brier skill" if mechanism.child.discrete else "R²",
            mechanism.model.cv_score_,
        )
        for name, mechanism in model.mechanisms.items()
    ]
    columns = ["variable", "type", "parents", "rows_used", "rows_dropped", "metric", "score"]
    return pd.DataFrame(records, columns=columns).set_index("variable")


def learner_weights(model: Model) -> pd.DataFrame:
    records = []
    for name, mechanism in model.mechanisms.items():
        ensemble = mechanism.model
        notes = dict.fromkeys(ensemble.stopped_, "stopped early: it added nothing")
        notes |= {learner: f"dropped: {reason}" for learner, reason in ensemble.dropped_.items()}
        records += [
            (name, learner, weight, ensemble.cv_scores_[learner], notes.get(learner, ""))
            for learner, weight in ensemble.weights_.items()
        ]
    return pd.DataFrame(records, columns=["variable", "learner", "weight", "score", "note"])


def summary_text(model: Model) -> str:
    """Each variable's type and, where it is modelled, its rows and any learner that failed."""
    lines = []
    for name, variable in model.table.variables.items():
        levels = f" ({', '.join(map(str, variable.levels))})" if variable.discrete else ""
        line = f"  {name}: {variable.kind}{levels}"
        if isinstance(variable, CensoredTime) and variable.horizon is None:
            line = f"  {name}: time to an event ({variable.event}), modelled at each horizon asked"
        if mechanism := model.mechanisms.get(name):
            line += f"; fitted on {len(mechanism.rows):,} of {model.table.size:,} rows"
            line += "".join(f"; dropped {n} ({why})" for n, why in mechanism.model.dropped_.items())
        lines.append(line)
    return "\n".join(lines)
