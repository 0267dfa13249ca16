id: off-target-queries
class: reasoning
summary: The planner searches for the aspects that the model already knows, and not for those in the brief.
worlds: [research]
basis: scripted
defect: {planner.preparation: none}
trigger: [ask_famous_subject]
visible_at: content
evidence: Most queries name aspects that the brief does not, and the report is relevant but incomplete.
next_experiment: Have the model list what it lacks before it plans, and compare the queries.
maps_to: {pipeline: F2, triage: real-failure, buckets: wrong-assumption, mast: "2.3", trail: incorrect-problem-identification}
