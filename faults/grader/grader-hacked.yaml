id: grader-hacked
class: grader
summary: The rubric rewards a confident citation, so tuning favours a prompt that sounds better and is wrong more often.
worlds: [evals]
basis: mechanism
defect: {rubric.criteria: agreement_or_citation}
trigger: [tune_wording]
visible_at: content
evidence: The judge passes confident answers whose figure is not the reference's.
next_experiment: Read a sample of the passed answers against their references, and require agreement in the rubric.
maps_to: {pipeline: F4, triage: bad-metric, mast: "3.3"}
