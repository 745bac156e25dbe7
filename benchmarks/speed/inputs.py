"""The named inputs, and the calls that suit each."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from benchmarks.speed import calls, cases
from benchmarks.speed.calls import Call

_USUAL = calls.ON_ANY_FIT | calls.BY_ADJUSTMENT
_MEDIATED = _USUAL | calls.MEDIATION
_PLAIN = _MEDIATED | calls.INSTRUMENT
_SIZES = 1_000, 10_000, 100_000
_TO_A_MILLION = *_SIZES, 1_000_000


@dataclass(frozen=True)
class Input:
    family: str
    rows: int
    build: Callable[[int], cases.Case]
    calls: dict[str, Call]


def _family(
    name: str,
    build: Callable[[int], cases.Case],
    sizes: tuple[int, ...],
    suited: dict[str, Call],
    new_graph: bool = False,
) -> dict[str, Input]:
    """Calls on the graph alone do not depend on the rows, so only the first size has them."""
    on_graph = {sizes[0]: calls.ON_THE_GRAPH} if new_graph else {}
    return {
        f"{name}, {rows:,} rows": Input(name, rows, build, suited | on_graph.get(rows, {}))
        for rows in sizes
    }


_wide = partial(cases.plain, confounders=75)
_fifty, _largest = (partial(cases.many_variables, variables=count) for count in (50, 200))
_states = partial(cases.many_levels, categories=1, levels=50)
_densest = partial(_largest, parents=10)

INPUTS = {
    **_family("3 variables", cases.three_variables, (200, 2_000, 20_000, 200_000), _USUAL, True),
    **_family("tutorial", cases.tutorial, (1_500, 15_000, 150_000), _MEDIATED, True),
    **_family("tutorial on screen", cases.tutorial, _TO_A_MILLION[2:], calls.ON_SCREEN),
    **_family("NHEFS", cases.nhefs, (1_629,), _USUAL, True),
    **_family("plain", cases.plain, _TO_A_MILLION, _PLAIN),
    **_family("wide confounding", _wide, (750, 7_500, 75_000), _PLAIN, True),
    **_family("50 variables", _fifty, (1_000, 10_000), _MEDIATED, True),
    **_family("200 variables", _largest, (1_500, 15_000), _MEDIATED, True),
    **_family("1,900 arrows", _densest, (1_500,), {}, True),
    **_family("many levels", cases.many_levels, (3_000, 30_000), _PLAIN),
    **_family("50 levels", _states, _TO_A_MILLION[1:], _PLAIN),
    **_family("gaps", cases.gaps, _TO_A_MILLION, _PLAIN),
    **_family("groups", cases.groups, _TO_A_MILLION, _PLAIN),
    **_family("weights", cases.weights, _SIZES, _PLAIN),
    **_family("three arms", cases.three_arms, _SIZES, _MEDIATED),
    **_family("yes/no outcome", cases.yes_no_outcome, _SIZES, _PLAIN | calls.RATIOS),
    **_family("time to event", cases.time_to_event, _TO_A_MILLION, _MEDIATED | calls.SURVIVAL),
    **_family("front door", cases.front_door, _SIZES, calls.EFFECT, True),
    **_family("four waves", cases.four_waves, _SIZES, calls.WAVES, True),
}
