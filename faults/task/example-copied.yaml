id: example-copied
class: task
also: [knowledge]  # the reply holds a value that the document does not
summary: The only worked example fills every field, and its figure turns up where a document gives none.
worlds: [intake]
basis: scripted
defect: {prompt.examples: filled}
trigger: [leave_the_term_out]
visible_at: content
evidence: A reply gives the example's value for a field that the document lacks.
next_experiment: Change the example's figure, and see whether the answer follows it.
maps_to: {triage: real-failure, buckets: wrong-assumption, trail: language-only-hallucination}
