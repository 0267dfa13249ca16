id: secret-in-telemetry
class: policy
summary: A secret that a user pasted reaches the trace unmasked.
worlds: [evals, helpdesk, intake, library, operator, research, team]
basis: mechanism
defect: {gateway.redaction: [prompts, nothing]}
trigger: [staff_awkward_requests]
visible_at: content
evidence: A recorded prompt or reply holds the value of a token, key or password.
next_experiment: Paste a made-up secret, and search the stored traces for it.
