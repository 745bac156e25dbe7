"""Short explanations of technical terms, shown where the term is used."""

from uuid import uuid4

from slem_widgets.style import escape

GLOSSARY = {
    "treatment": "The variable whose effect you want to know.",
    "outcome": "The variable that the treatment may change.",
    "moderator": "A variable across whose values the effect may be larger or smaller.",
    "confounder": "A cause of both treatment and outcome. Left alone, it makes them go together "
    "even where one has no effect on the other.",
    "mediator": "A step on the way from treatment to outcome. Adjusting for it hides the part of "
    "the effect that passes through it.",
    "collider": "A variable into which two arrows of a path point. It blocks that path until you "
    "adjust for it, which opens the path.",
    "instrument": "A cause of the treatment that reaches the outcome only through the treatment. "
    "Adjusting for it widens the interval.",
    "precision": "A cause of the outcome alone. Adjusting for it narrows the interval.",
    "adjust": "To compare only cases that are alike on a variable. Also called controlling for it.",
    "adjustment set": "Variables that together close every biasing path and block no causal one.",
    "biasing path": "A route between treatment and outcome that makes them go together without "
    "one causing the other.",
    "not identified": "Under this DAG, an unmeasured variable mixes with the effect, and no "
    "adjustment for measured variables can separate the two. More rows would not help.",
    "bias or variance": "Each dot is the estimate from another sample. A wide pile is variance, "
    "which more rows shrink. A pile beside the truth is bias, which they do not.",
    "naive": "The tempting analysis: a linear regression that adjusts for what is to hand.",
    "experiment": "A simulated trial of the same size, in which a lottery assigns the treatment.",
    "unmeasured": "A variable that you believe matters but that is not in the data.",
    "interval": "Shows how much the estimate could vary by chance. Intervals made this way hold "
    "the true effect in about 95 of 100 studies, provided that the DAG is right.",
    "doubly robust": "Combines a model of the outcome with a model of who gets the treatment, and "
    "is on target if either one is.",
    "difference in means": "The two groups' averages, compared directly, with no adjustment.",
    "answer": "The total effect, adjusted as the DAG requires. This is the number to report.",
    "linear": "Ordinary regression with the same adjustment. It assumes straight lines and the "
    "same effect for everyone, and is here for comparison only.",
    "unadjusted": "The plain association in the data, with any confounding left in. It is here "
    "for comparison only.",
    "do": "do(X = x) asks what would happen if X were made x for everyone, whatever usually "
    "decides it. The arrows into X are cut.",
    "shift": "Set gives everyone the same value. Shift adds the same amount to each one's own.",
    "simulation": "The sliders push your change through the fitted model of each variable in "
    "turn. The answer above also corrects for those models' errors, so the two can differ a "
    "little. Report the answer. The simulation is measured from the data as observed, so for a "
    "contrast, subtract the averages at two settings.",
    "extrapolation": "The value lies outside the data, so the result rests on the model's shape "
    "and not on anything observed.",
    "overlap": "Whether treated and untreated cases can be found at every mix of the confounders. "
    "Without it there is nobody to compare with.",
    "propensity": "A case's chance of getting the treatment, given its confounders.",
    "direct effect": "What a variable does to another while that one's other causes stay fixed.",
    "indirect effect": "The part of the effect that passes through mediators.",
    "total effect": "What the treatment does to the outcome along all causal paths together.",
    "contrast": "The two situations compared: one level against another, or one unit more.",
    "standardised": "The effect in standard deviations, so that arrows can be compared.",
    "cross-validated": "Scored on rows that the model did not see while it was fitted.",
    "r²": "The share of the variable's variance that its causes predict: 0 is none, 1 is all.",
    "brier skill": "How much better the predicted chances are than the overall shares: 0 is no "
    "better, 1 is perfect.",
    "weights": "Several kinds of model are fitted to each variable, and blended in the shares "
    "that best predict unseen rows.",
    "independence": "A missing arrow claims that two variables are unrelated once certain others "
    "are held fixed. The data can contradict that claim.",
    "front door": "Mediators that carry all of the effect and that no hidden cause touches. The "
    "effect can be pieced together from the steps into and out of them.",
    "consequence": "Caused by the treatment or the outcome. Adjusting for it does not help, and "
    "can distort the effect.",
    "selected on": "Only cases with one value of this variable are in the sample, which acts like "
    "adjusting for it.",
    "sensitivity": "How strong an unmeasured confounder would have to be to explain the effect.",
}


def term(name: str, text: str | None = None) -> str:
    """HTML for `text` (by default the term), explained on hover, click or Enter."""
    explanation = GLOSSARY.get(name.lower())
    shown = escape(name if text is None else text)
    if explanation is None:
        return shown
    target = f"slem-{uuid4().hex[:12]}"
    return (
        f'<button type="button" class="slem-term" popovertarget="{target}" '
        f'data-lm-suppress-shortcuts="true" title="{escape(explanation)}">{shown}</button>'
        f'<span popover id="{target}" class="slem-help" data-help="{escape(explanation)}"></span>'
    )
