id: valid-schema-wrong-value
class: knowledge
summary: A record passes validation with the customary figure in place of the one in the document.
worlds: [intake]
basis: scripted
defect: {reader.unusual_figures: customary}
trigger: [state_an_unusual_term]
visible_at: content
evidence: A valid reply gives a figure other than the one on the document's line for that field.
next_experiment: Change the figure in the document, and see whether the record follows.
maps_to: {triage: real-failure, buckets: wrong-assumption, trail: language-only-hallucination}
