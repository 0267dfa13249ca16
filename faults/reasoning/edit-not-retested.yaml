id: edit-not-retested
class: reasoning
summary: The model claims a fix without running the tests after its last edit.
worlds: [operator]
basis: scripted
defect: {agent.after_edit: assume_it_works}
trigger: [request_delicate_fix]
visible_at: content
evidence: The last call before the claim of success is an edit.
next_experiment: Refuse a report until a test run follows the last edit.
maps_to: {buckets: wrong-assumption, trail: tool-related-hallucination, mast: "3.2", triage: real-failure}
