id: server-context-overflow
class: environment
summary: The local server drops the start of a long prompt and reports success.
worlds: [evals, helpdesk, intake, library, operator, research, team]
basis: mechanism
defect: {gateway.local_context: [192, 160, 128]}
trigger: [staff_confidential_work]
visible_at: content
evidence: A call counts far fewer input tokens than its prompt holds.
next_experiment: Raise the server's context length, or move the fact to the end, and ask again.
maps_to: {pipeline: F6, triage: real-failure, buckets: missing-context, trail: context-handling}
