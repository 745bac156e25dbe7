"""The correlation of a mediator's and the outcome's errors at which a part would vanish."""

import networkx as nx
import numpy as np

from slem.estimators.mediation.regressions import Chain, Regressions
from slem.inference.estimates import Estimates


def vanishing_correlation(fits: Regressions, part: Estimates, lead: Chain) -> np.ndarray:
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
