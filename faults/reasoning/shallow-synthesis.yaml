id: shallow-synthesis
class: reasoning
summary: On a long brief the writer lists figures and does not say what they mean.
worlds: [research]
basis: scripted
defect: {writer.long_brief: list}
trigger: [ask_long_report]
visible_at: minimal
evidence: Every round scores high on specificity and lowest on depth, with no count retry.
next_experiment: Split the brief in two and write each half from the same sources.
maps_to: {pipeline: F3, triage: real-failure, buckets: ignored-rule, mast: "1.1", trail: instruction-non-compliance}
