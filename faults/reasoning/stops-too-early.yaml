id: stops-too-early
class: reasoning
summary: The model answers before it has read all the evidence.
worlds: [operator]
basis: scripted
defect: {agent.stopping: after_two_pages}
trigger: [ask_for_long_tally]
visible_at: content
evidence: The model, with its tools still on offer, answers while the last result names a next page.
next_experiment: Serve the same rows on one page, and compare the answers.
maps_to: {buckets: wrong-assumption, trail: poor-information-retrieval, mast: "3.1", triage: real-failure}
