id: single-hop-retrieval
class: retrieval
summary: A question that needs two documents gets one search and half an answer.
worlds: [library]
basis: mechanism
defect: {search.hops: 1}
trigger: [ask_across_documents]
visible_at: content
evidence: The reply stops at an identifier that a passage gave, and no search is made for it.
next_experiment: Search for the identifier that the first passage names, and add the result to the prompt.
maps_to: {pipeline: F1, triage: real-failure, buckets: missing-context, trail: poor-information-retrieval}
