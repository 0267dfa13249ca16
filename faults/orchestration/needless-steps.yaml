id: needless-steps
class: orchestration
summary: Steps that change nothing run on every request.
worlds: [helpdesk]
basis: mechanism
defect: {intake.tidying: all}
trigger: [send_untidy_ticket]
visible_at: content
evidence: The same model calls return their input unchanged, request after request.
next_experiment: Skip each step in turn, and compare the outcomes and the cost.
maps_to: {triage: real-failure, trail: resource-abuse}
