id: overlapping-workers
class: orchestration
summary: Two workers are given one question in different words, and both research it.
worlds: [team]
basis: scripted
defect: {supervisor.repeated_questions: assign_both}
trigger: [ask_twice]
visible_at: content
evidence: Two tasks of one round are answered by the same record.
next_experiment: Read the tasks of a round side by side, and merge those that one record would answer.
maps_to: {mast: "1.3", trail: task-orchestration, pipeline: F2, triage: real-failure}
