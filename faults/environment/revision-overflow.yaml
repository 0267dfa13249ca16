id: revision-overflow
class: environment
also: [state]  # a full context window
summary: Revisions run with a fixed context size, and a long one is cut off part-way.
worlds: [research]
basis: mechanism
defect: {reviser.window: fixed}
trigger: [ask_long_report]
visible_at: content
evidence: A revision breaks off before the end of the draft that it was given, and completeness falls.
next_experiment: Run the same revision with a context that is sized to prompt and reply together.
maps_to: {pipeline: F5, triage: real-failure, trail: context-handling}
