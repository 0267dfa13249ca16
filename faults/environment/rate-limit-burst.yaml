id: rate-limit-burst
class: environment
also: [orchestration]  # the fan-out is the application's own
summary: Fan-out passes the provider's quota, and requests are lost to 429s.
worlds: [helpdesk]
basis: mechanism
defect: {gateway.concurrency: [32, 64, 256]}
trigger: [ask_many_things]
visible_at: minimal
evidence: Many model calls start together, and some fail for good with 429.
next_experiment: Limit how many calls run at once, and send the same ticket.
maps_to: {pipeline: F6, triage: real-failure, trail: rate-limiting}
