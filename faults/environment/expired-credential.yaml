id: expired-credential
class: environment
summary: The key for a provider expires and is never renewed.
worlds: [evals, helpdesk, intake, library, operator, research, team]
basis: mechanism
defect: {gateway.key_renewal: never}
trigger: [platform_changes]
visible_at: minimal
evidence: From some moment on, calls fail for good with 401.
next_experiment: Make one call with a new key.
maps_to: {pipeline: F6, trail: authentication}
