id: context-bloat
class: environment
also: [state]  # a full context window
summary: A whole reference file goes into the prompt and pushes the sources past what the model can use.
worlds: [research]
basis: mechanism
defect: {handbook.inject: whole_file}
trigger: [grow_handbook]
visible_at: minimal
evidence: The writer's prompt is several times the size of its sources, and the draft leaves most of them out.
next_experiment: Write the same report with only the sections that match the brief.
maps_to: {pipeline: F6, triage: real-failure, buckets: missing-context, trail: context-handling}
