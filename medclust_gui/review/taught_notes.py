"""What every view and export says of a case whose names come from examples."""

from medclust_gui.jobs.wording import counted, some_of
from medclust_gui.review.partition import Partition
from medclust_gui.review.run import Run


def teaching_notes(run: Run, partition: Partition) -> list[str]:
    if run.taught is None:
        return []
    if not run.taught.n_examples:
        return ["No name was suggested from the examples: they were measured in other terms than this case."]
    notes = []
    if unlike := sum(each.unlike_examples for each in partition.clusters):
        notes.append(f"Like nothing in the examples, and left unnamed: {counted(unlike, 'cluster')}.")
    waiting = [each for each in partition.clusters if each.fit is not None and not each.unlike_examples]
    examples = counted(run.taught.n_examples, "example")
    if waiting:
        fits = some_of(f"{each.name} (fit {each.fit:.0%})" for each in waiting)
        notes.append(f"Suggested by {examples}, and not confirmed: {fits}.")
    if run.taught.events:
        notes.append(f"Proposed by {examples}: {counted(len(run.taught.events), 'event')}. A proposal is no finding.")
    return notes
