id: memory-contamination
class: retrieval
also: [state]  # the copies were stored before they were recalled
summary: Copies of a weak past run fill the memory slots and keep the useful notes out.
worlds: [research]
basis: mechanism
defect: {past_runs.ranking: most_similar}
trigger: [revisit_subject]
visible_at: content
evidence: Most of the recalled notes are copies of one low-scoring run.
next_experiment: Recall again with one note for each title, and write the report from that.
maps_to: {pipeline: F1, triage: real-failure, buckets: missing-context, trail: poor-information-retrieval}
