id: worker-dropped-at-merge
class: orchestration
also: [state]  # one report overwrites another under a shared key
summary: The merge keeps one report for each worker, so a worker's earlier result never reaches the brief.
worlds: [team]
basis: mechanism
defect: {writer.merge: by_worker}
trigger: [delay_the_workers]
visible_at: content
evidence: A source that a worker reported is in neither the writer's prompt nor the brief.
next_experiment: Compare the workers' sources with the brief's, and key the merge by task.
maps_to: {mast: "2.5", trail: task-orchestration, pipeline: F3, buckets: missing-context, triage: real-failure}
