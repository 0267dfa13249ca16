id: evaluator-hallucination
class: grader
summary: The evaluator calls the middle of a long draft missing, and the writer adds it a second time.
worlds: [research]
basis: scripted
defect: {evaluator.long_draft: first_and_last}
trigger: [ask_long_report]
visible_at: content
evidence: The evaluator lists as missing an aspect that the draft covers.
next_experiment: Move an aspect that was called missing to the top of the draft, and score it again.
maps_to: {pipeline: F4, triage: bad-metric, mast: "3.2", trail: language-only-hallucination}
