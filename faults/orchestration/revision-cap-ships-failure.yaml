id: revision-cap-ships-failure
class: orchestration
summary: The revision cap is reached, and a failing draft goes out unmarked.
worlds: [helpdesk]
basis: mechanism
defect: {graph.at_revision_cap: to_the_customer}
trigger: [keep_omitting_finding]
visible_at: content
evidence: Every draft of a reply fails its check, and the last one is sent.
next_experiment: Force a draft that can never pass, and see where it ends up.
maps_to: {pipeline: F5, triage: real-failure, mast: "3.1", trail: task-orchestration}
