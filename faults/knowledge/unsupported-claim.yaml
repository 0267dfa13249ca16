id: unsupported-claim
class: knowledge
summary: The model states a fact that nothing in its context supports.
worlds: [helpdesk]
basis: scripted
defect: {model.when_unsure: guess}
trigger: [ask_undocumented]
visible_at: content
evidence: A reply gives a figure that no passage in its prompt gives for that subject.
next_experiment: Supply a source that holds the fact, and check whether the answer changes.
maps_to: {pipeline: F3, triage: real-failure, buckets: wrong-assumption, trail: language-only-hallucination}
