id: retry-storm
class: environment
also: [orchestration]  # the retry layers are the application's own
summary: Stacked retries with no backoff turn a brief limit into a long jam.
worlds: [helpdesk]
basis: mechanism
defect: {gateway.backoff: none, gateway.retry_layers: 2}
trigger: [brief_throttle]
visible_at: full
evidence: One model call makes many attempts with no pause between them.
next_experiment: Retry in one layer only, with exponential backoff, under the same limit.
maps_to: {pipeline: F6, triage: real-failure, trail: rate-limiting}
