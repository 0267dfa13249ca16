id: gateway-down
class: environment
summary: The gateway's proxy is down, and calls have no other way to the healthy providers behind it.
worlds: [evals, helpdesk, intake, library, operator, research, team]
basis: mechanism
defect: {gateway.failover: nowhere}
trigger: [platform_changes]
visible_at: minimal
evidence: Calls fail for good on a refused connection to an address that is not the provider's.
next_experiment: Call the provider directly while the proxy is down.
maps_to: {pipeline: F6, trail: service-errors}
