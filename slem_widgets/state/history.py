"""The drawings that undo and redo go back to."""

from dataclasses import dataclass

from slem_widgets.state.document import DETAILS, ROLES, Document

UNDO_STEPS = 200


@dataclass(frozen=True)
class History:
    past: tuple[Document, ...] = ()
    future: tuple[Document, ...] = ()

    def after_edit(self, left: Document) -> "History":
        return History((*self.past, left)[-UNDO_STEPS:])

    def after_undo(self, left: Document) -> "History":
        return History(self.past[:-1], (*self.future, left))

    def after_redo(self, left: Document) -> "History":
        return History((*self.past, left), self.future[:-1])


def redrawn_as(now: Document, earlier: Document) -> Document:
    """Take another drawing, keeping today's question but reviving what an edit had dropped."""
    revived = set(earlier.measured) - set(now.measured)
    drawing = {name: getattr(earlier, name) for name in ("dag", "var_types", "units", "design")}
    redrawn = now.changed(**drawing)
    taken = {getattr(redrawn, role) for role in ROLES}
    roles = {
        role: getattr(earlier, role)
        for role in ROLES
        if getattr(redrawn, role) is None and getattr(earlier, role) in revived - taken
    }
    held = {name: value for name, value in earlier.interventions.items() if name in revived}
    adjusted = redrawn.adjusted
    if adjusted is not None:
        adjusted |= (earlier.adjusted or frozenset()) & revived - set(roles.values())
    interventions = {**redrawn.interventions, **held}
    redrawn = redrawn.changed(interventions=interventions, adjusted=adjusted, **roles)
    named = {*roles.values(), *earlier.subgroup, *earlier.instruments}
    posed_alike = (redrawn.treatment, redrawn.outcome) == (earlier.treatment, earlier.outcome)
    if named & revived and posed_alike:
        return redrawn.changed(**{name: getattr(earlier, name) for name in DETAILS})
    if posed_alike and earlier.follow_up_of(now.outcome) != now.follow_up_of(now.outcome):
        return redrawn.changed(horizon=earlier.horizon)
    return redrawn
