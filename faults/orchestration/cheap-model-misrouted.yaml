id: cheap-model-misrouted
class: orchestration
also: [reasoning]  # the wrong answer is the small model's
summary: The router takes a short request for an easy one, and the small model gets it wrong.
worlds: [evals, helpdesk, intake, library, operator, research, team]
basis: scripted
defect: {gateway.router: by_length}
trigger: [staff_awkward_requests]
visible_at: content
evidence: A request with many steps is served by the small model, and its answer is wrong.
next_experiment: Send the same prompt to the large model, and score accuracy by the model that answered.
maps_to: {triage: real-failure, buckets: wrong-assumption, trail: task-orchestration}
