id: undersized-hardware
class: environment
summary: A larger local model is put on the same hardware, and misses the latency target.
worlds: [evals, helpdesk, intake, library, operator, research, team]
basis: mechanism
defect: {gateway.local_size_b: [20, 24, 32]}
trigger: [staff_confidential_work]
visible_at: minimal
evidence: Every call to a self-hosted model writes slowly, even one that runs by itself.
next_experiment: Time the smaller model on the same prompts and hardware.
maps_to: {pipeline: F6, trail: resource-exhaustion}
