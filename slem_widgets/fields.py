"""The traits of ExplorerState."""

from slem_widgets.observable import Field, Observable


class Fields(Observable):
    edges = Field([])
    var_types = Field({})  # the types that were given; `variables` has every type
    interventions = Field({})
    treatment = Field()
    outcome = Field()
    moderator = Field()
    adjusted = Field()  # None lets the DAG choose

    data = Field(read_only=True)
    dag = Field(read_only=True)  # frozen, and every node has a `pos`
    variables = Field({}, read_only=True)  # {name: slem.Variable}, without waiting for a fit
    can_undo = Field(False, read_only=True)
    can_redo = Field(False, read_only=True)

    # These two wait for work in progress. Views use `snapshot` and `reading`, which never do.
    learner = Field(read_only=True, awaited=True)
    result = Field(read_only=True, awaited=True)
    snapshot = Field(read_only=True)
    reading = Field(read_only=True)
    estimate = Field(read_only=True)  # the question's Estimate, under `adjusted`; None until known
    refusal = Field(read_only=True)  # the error that stands in place of an estimate
    stale = Field(True, read_only=True)  # snapshot and reading are missing, or predate the DAG
    rested = Field(0, read_only=True)  # counts the times the interventions came to rest
    status = Field("", read_only=True)
    progress = Field(read_only=True)  # the share of a running fit that is done
    closed = Field(False, read_only=True)

    error = Field("")
    failure = Field(read_only=True)  # the exception behind `error`
    highlight = Field(frozenset())  # arrows to light
    suggestions = Field(())  # arrows that the test of the DAG proposes
    presentation = Field(False)
    comparisons = Field({})  # {label: Estimate} to show beside the answer
    truth = Field()  # the world behind simulated data
