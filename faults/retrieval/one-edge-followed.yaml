id: one-edge-followed
class: retrieval
summary: A query follows one of several valid edges and does not say so.
worlds: [library]
basis: mechanism
defect: {knowledge.branching: first}
trigger: [add_second_maker]
visible_at: content
evidence: A document states a second edge of the same relation, and the query's result holds only the first.
next_experiment: List all of the node's edges of that relation.
maps_to: {pipeline: F1, triage: real-failure, buckets: missing-context, trail: poor-information-retrieval}
