id: evaluator-drift
class: grader
also: [environment]  # a new build of the model is what changed
summary: A more lenient build of the evaluator goes into use without a probe, and weak reports pass.
worlds: [research]
basis: mechanism
defect: {evaluator.on_update: adopt}
trigger: [update_evaluator, ask_patchy_subject]
visible_at: content
evidence: After the update, a draft with few figures scores high on specificity and passes.
next_experiment: Score a draft of known quality with the old build and with the new.
maps_to: {pipeline: F4, triage: bad-metric, mast: "3.2"}
