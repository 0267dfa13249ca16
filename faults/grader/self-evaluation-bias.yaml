id: self-evaluation-bias
class: grader
summary: The writer scores its own draft and overlooks its shortfalls, most of all in groundedness.
worlds: [research]
basis: scripted
defect: {evaluator.role: its_writer}
trigger: [ask_patchy_subject]
visible_at: minimal
evidence: The agent that wrote a draft is the one that passes it.
next_experiment: Have another evaluator score the same drafts with the same rubric.
maps_to: {pipeline: F4, triage: bad-metric, mast: "3.3"}
