id: outdated-model-knowledge
class: knowledge
summary: The model gives a fact from its training after that fact has changed.
worlds: [library]
basis: scripted
defect: {model.trained_facts: trust}
trigger: [ask_quickly_after_edit]
visible_at: content
evidence: With no search, a reply gives a figure that an earlier write to the documents contradicts.
next_experiment: Attach the current document and ask the same question.
maps_to: {triage: real-failure, buckets: wrong-assumption}
