id: last-round-kept
class: orchestration
summary: When no round passes, the last draft is delivered though an earlier one was better.
worlds: [research]
basis: mechanism
defect: {rounds.keep: last}
trigger: [spoil_revision]
visible_at: minimal
evidence: The final score is the last round's, and an earlier round scored higher.
next_experiment: Deliver the best-scoring round, and compare the final scores.
maps_to: {pipeline: F5, triage: real-failure, trail: task-orchestration}
