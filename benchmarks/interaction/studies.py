"""The explorers that are opened, each with its drags and its gestures."""

from collections.abc import Callable
from dataclasses import dataclass

from benchmarks.interaction import OPEN
from benchmarks.interaction.drags import EFFECT, SECOND, drag
from benchmarks.interaction.gestures import ANSWER, ANSWERED, READOUT, Hand
from benchmarks.interaction.timing import changed, cleared
from tests.browser.harness import App

NHEFS = """
study = slem.datasets.nhefs()
question = study.treatment, study.outcome, "Age"
ex = Explorer(study.data, study.dag, *question, var_types=study.var_types)
"""
LARGE_GRAPH = """
rng = np.random.default_rng(0)
pairs = [(a, b) for b in range(50) for a in range(max(b - 12, 0), b)]
arrows = [pairs[at] for at in sorted(rng.choice(len(pairs), 150, replace=False))]
values = rng.normal(size=(600, 50))
for a, b in sorted(arrows, key=lambda arrow: arrow[1]):
    values[:, b] += 0.3 * values[:, a]
data = pd.DataFrame(values).add_prefix("V")
ex = Explorer(data, [(f"V{a}", f"V{b}") for a, b in arrows], "V41", "V45", k=6)
"""


@dataclass(frozen=True)
class Study:
    code: str
    drags: Callable[[App], None] | None
    gestures: Callable[[Hand], None]


def tutorial(rows: int) -> str:
    return f"study = slem.datasets.tutorial({rows})\n{OPEN}\n"


def made_up(arguments: str) -> str:
    return f"from tests.real_studies import *\nex = Explorer({arguments})\n"


def small_drags(app: App) -> None:
    drag(app, "the moderator: effect and moderation", "RM", EFFECT, SECOND)
    drag(app, "another cause: effect and outcomes", "R2", EFFECT, SECOND)
    drag(app, "upstream of four models: effect", "Z5", EFFECT)  # too weak to move a histogram
    app.run("ex.treatment = 'M'; ex.second_plot.buttons.value = 'Outcomes'")
    drag(app, "a dose: its ring and outcomes", "M", EFFECT, SECOND)
    app.run("ex.interventions = {'R1': slem.Shift(0)}")
    drag(app, "a shift: the dose's curve and outcomes", "R1", EFFECT, SECOND)
    app.run("ex.treatment = 'X'")


def small_gestures(hand: Hand) -> None:
    hand.type_value("RM", "0.5")
    hand.set_level("X", "1")
    hand.reset()
    hand.edit_arrows("I1", "Y")
    hand.move_variable("I2")
    hand.open_tabs()
    hand.open_tabs("Mediation")
    table = changed(".slem-mediation"), cleared(".slem-mediation.slem-stale")
    hand.choose("mediation by another moderator", "varying with", "R1", *table)
    hand.hide_tabs()
    hand.choose("ask about a subgroup", "among", "the treated")
    hand.choose("change the outcome", "on", "M")
    hand.choose("change the treatment", "Effect of", "RM")


def nhefs_gestures(hand: Hand) -> None:
    plot = ".slem-stack > .slem-plot"
    hand.choose(
        "change the moderator", "varying with", "Sex", changed(plot), cleared(f"{plot}.slem-stale")
    )
    hand.open_tabs("Assumptions", "Who benefits")


def many_rows_gestures(hand: Hand) -> None:
    hand.type_value("RM", "0.5")
    hand.reset()
    hand.move_variable("I2")
    hand.edit_arrows("I1", "M")
    hand.open_tabs("Details", "Overlap")


def many_variables_drags(app: App) -> None:
    app.run("ex.second_plot.buttons.value = 'Outcomes'")
    drag(app, "the treatment: its ring and outcomes", "V41", EFFECT, SECOND)
    drag(app, "an early cause: effect and outcomes", "V3", EFFECT, SECOND)


def many_variables_gestures(hand: Hand) -> None:
    hand.type_value("V41", "1")
    hand.reset()
    hand.edit_arrows("V3", "V45")
    hand.move_variable("V10")
    hand.choose("change the outcome", "on", "V49")
    hand.open_tabs("Paths", "Assumptions")


def instrument_gestures(hand: Hand) -> None:
    hand.press("use an instrument", "Use Lottery as an instrument", changed(ANSWER), ANSWERED)


def waves_gestures(hand: Hand) -> None:
    hand.choose("swap the regimes", "against", "yes")
    hand.set_level("First", "yes")
    hand.set_level("Second", "no")
    hand.press(
        "ask for its interval", "Interval", changed(READOUT), cleared(f"{READOUT}.slem-stale")
    )


STUDIES = {
    "small": Study(tutorial(600), small_drags, small_gestures),
    "nhefs": Study(
        NHEFS,
        lambda app: drag(app, "Age: effect and moderation", "Age", EFFECT, SECOND),
        nhefs_gestures,
    ),
    "many_rows": Study(
        tutorial(100_000),
        lambda app: drag(app, "another cause: effect and outcomes", "R2", EFFECT, SECOND),
        many_rows_gestures,
    ),
    "forests": Study(
        tutorial(600).replace("k=6", "learner_list=['RF']"),
        lambda app: drag(app, "slow models: effect and outcomes", "R2", EFFECT, SECOND),
        lambda hand: hand.type_value("R2", "0.5"),
    ),
    "many_variables": Study(LARGE_GRAPH, many_variables_drags, many_variables_gestures),
    "survival": Study(
        made_up("cohort(), COHORT, 'Drug', 'Months', events={'Months': 'Died'}"),
        lambda app: drag(app, "Age: risk curves and outcomes", "Age", EFFECT, SECOND),
        lambda hand: hand.type_in_question("change the horizon", "by", "24"),
    ),
    "instrument": Study(
        made_up("lottery(), LOTTERY, 'Course', 'Score'"), None, instrument_gestures
    ),
    "waves": Study(
        made_up("waves(), WAVES, 'First', 'Mood', waves=['First', 'Second']"), None, waves_gestures
    ),
}
