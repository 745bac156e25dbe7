"""The correlation of a mediator's and the outcome's errors at which a part would vanish."""

from collections.abc import Mapping

import networkx as nx
import numpy as np

from slem.estimators.mediation.parts import Part, Parts
from slem.estimators.mediation.regressions import Chain, Regressions
from slem.graph.channels import channels, serial_paths
from slem.graph.dag import latents
from slem.graph.identification import district
from slem.graph.paths import path_text
from slem.graph.separation import reach
from slem.inference.estimates import Estimates


def vanishing_correlations(parts: Parts, found: Mapping[str, Part]) -> dict[str, np.ndarray]:
    """For each part that hinges on one mediator, unless the DAG draws such a cause already."""
    dag, (treatment, outcome) = parts.dag, parts.question.names
    causes = reach([outcome], dag.predecessors) - latents(dag)
    if parts.question.outcome.event or district(dag, outcome, causes) & parts.mediators:
        return {}
    ways = channels(dag, treatment, outcome)
    leads = {
        way.label if way.label in found else "indirect": (treatment, *way.children)
        for way in ways
        if len(way.children) == 1 and outcome not in way.children
    }
    if not any(outcome in way.children for way in ways):  # then it is the total, come what may
        leads.pop("indirect", None)
    for paths in serial_paths(dag, treatment, outcome).values():
        leads |= {path_text(dag, path): path[:-1] for path in paths}
    return {
        label: _correlation(parts.fits, found[label].numbers, parts.chain(lead))
        for label, lead in leads.items()
    }


def _correlation(fits: Regressions, part: Estimates, lead: Chain) -> np.ndarray:
    """For a part that reaches a mediator by the links `lead`, at each point.

    Errors with a correlation of r add r / √(1 - r²) of the outcome's residual spread to the
    outcome's regression, for each residual spread of the mediator. The part gains that slope times
    the effect on the mediator, whatever else the regression does.
    """
    name = lead[-1].target
    if len(fits.model.variable(name).levels) > 2 or fits.model.variable(name).constant:
        return np.full(len(part.values), np.nan)
    others = fits.mediators - nx.descendants(fits.model.dag, name) - {name}
    explained = part.values * fits.unexplained(name, others)
    room = fits.product([lead]).values * fits.unexplained(fits.outcome, fits.mediators)
    return explained * np.sign(room) / (np.hypot(explained, room) + 1e-300)
