id: loop-without-progress
class: reasoning
summary: The model rewords a search that finds nothing until the turns run out.
worlds: [operator]
basis: scripted
defect: {agent.empty_search: keep_rewording}
trigger: [ask_about_unlisted_product]
visible_at: content
evidence: Six or more near-identical searches in a row come back empty.
next_experiment: Tell the model that an empty result is an answer, and ask for the same product.
maps_to: {buckets: wrong-assumption, trail: resource-abuse, mast: "1.3", triage: real-failure}
