id: urgent-request-batched
class: orchestration
summary: A request that a person is waiting for goes to the batch queue.
worlds: [evals, helpdesk, intake, library, operator, research, team]
basis: mechanism
defect: {gateway.batching: all}
trigger: [staff_awkward_requests]
visible_at: minimal
evidence: A call inside a user's request goes to the batch endpoint and takes over a minute.
next_experiment: Batch only the calls that nobody waits for, and send the same request.
maps_to: {trail: task-orchestration}
