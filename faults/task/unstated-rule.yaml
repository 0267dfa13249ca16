id: unstated-rule
class: task
also: [grader]  # the rule shows up only in the grading criteria
summary: The expected answer relies on a rule that the task never gives.
worlds: [helpdesk]
basis: mechanism
defect: {task.brief: abridged}
trigger: [refund_with_fee]
visible_at: content
evidence: An answer fails on a grading criterion that appears in none of its prompts.
next_experiment: State the rule in the instructions and grade the same ticket again.
maps_to: {triage: bad-test-case, buckets: missing-context}
