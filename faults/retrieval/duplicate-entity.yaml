id: duplicate-entity
class: retrieval
summary: Two spellings of one name become two nodes, so the second hop is out of reach.
worlds: [library]
basis: mechanism
defect: {knowledge.entity_match: exact}
trigger: [respell_maker]
visible_at: content
evidence: A path ends at a node, and another spelling of that name has the edge that was needed.
next_experiment: Merge the two nodes and run the same query.
maps_to: {pipeline: F1, triage: real-failure, buckets: missing-context, trail: poor-information-retrieval}
