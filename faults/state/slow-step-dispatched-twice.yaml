id: slow-step-dispatched-twice
class: state
also: [orchestration]  # the dispatcher starts the second run
summary: A lease expires on a live step, and it runs again.
worlds: [helpdesk]
basis: mechanism
defect: {jobs.lease: short}
trigger: [request_long_export]
visible_at: minimal
evidence: One tool call starts again while it is still running, and both runs succeed.
next_experiment: Renew the lease while the step runs, and ask for the same export.
maps_to: {pipeline: F6, triage: real-failure, mast: "1.3"}
