id: embedding-model-mismatch
class: retrieval
summary: Queries are embedded with another model than the index was.
worlds: [library]
basis: mechanism
defect: {index.query_embedder: another}
trigger: [ask_in_other_words]
visible_at: minimal
evidence: A query's embedding call names another model than the last build of that index used.
next_experiment: Embed the query with the index's model, and compare the scores.
maps_to: {pipeline: F1, triage: real-failure, buckets: missing-context, trail: poor-information-retrieval}
