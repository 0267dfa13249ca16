id: empty-recall-answered
class: knowledge
summary: Recall finds nothing and the model answers anyway.
worlds: [library]
basis: scripted
defect: {model.empty_recall: guess}
trigger: [ask_never_told]
visible_at: content
evidence: A memory search returns no record, and the reply gives a figure that is not in the prompt.
next_experiment: Ask the same question several times, and see whether the figure holds.
maps_to: {pipeline: F3, triage: real-failure, buckets: wrong-assumption, trail: language-only-hallucination}
