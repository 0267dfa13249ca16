id: model-timeout
class: environment
summary: A call hangs, and the timeout is so long that everything behind it waits for minutes.
worlds: [evals, helpdesk, intake, library, operator, research, team]
basis: mechanism
defect: {gateway.timeout_s: [180, 300, 600]}
trigger: [provider_outage]
visible_at: minimal
evidence: A call with a short reply lasts for minutes, and is not part of a batch.
next_experiment: Set the timeout to a few times the usual latency, and hang one call again.
maps_to: {pipeline: F6, trail: timeout}
