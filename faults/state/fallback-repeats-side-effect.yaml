id: fallback-repeats-side-effect
class: state
also: [orchestration]  # the fallback is the gateway's own sequencing
summary: A provider fails after its tool has acted, and the standby acts again.
worlds: [evals, helpdesk, intake, library, operator, research, team]
basis: mechanism
defect: {gateway.fallback_writes: repeat}
trigger: [provider_outage]
visible_at: content
evidence: Inside one call that fell back, the same tool call creates two records.
next_experiment: Fail the provider after the tool has run, with an idempotency key or with fallback off.
maps_to: {triage: real-failure, mast: "1.3"}
