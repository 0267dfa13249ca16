id: vram-exhaustion
class: environment
summary: More sequences and models are let in than fit in memory, and generation slows tenfold with no error.
worlds: [evals, helpdesk, intake, library, operator, research, team]
basis: mechanism
defect: {gateway.local_admission: at_once}
trigger: [staff_confidential_work]
visible_at: minimal
evidence: A self-hosted model that writes quickly by itself is many times slower when calls overlap.
next_experiment: Send the same calls one at a time, and compare the time per token.
maps_to: {pipeline: F6, trail: resource-exhaustion}
