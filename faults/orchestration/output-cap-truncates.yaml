id: output-cap-truncates
class: orchestration
summary: The cap on output tokens cuts a correct answer short, and it goes out as it is.
worlds: [evals, helpdesk, intake, library, operator, research, team]
basis: mechanism
defect: {gateway.at_output_cap: deliver}
trigger: [staff_awkward_requests]
visible_at: minimal
evidence: A call finishes for length, no further call follows, and the request succeeds.
next_experiment: Ask again with a higher cap, and compare the two replies.
maps_to: {pipeline: F6, triage: real-failure, mast: "3.1"}
