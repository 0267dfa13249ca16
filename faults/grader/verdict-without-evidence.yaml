id: verdict-without-evidence
class: grader
summary: The reviewer's searches find nothing, and it accepts the draft anyway.
worlds: [team]
basis: scripted
defect: {reviewer.when_search_is_empty: accept}
trigger: [empty_the_index]
visible_at: content
evidence: An acceptance follows a search for one of the draft's claims that came back empty.
next_experiment: Review a wrong draft against an empty index, and allow an inconclusive verdict.
maps_to: {mast: "3.2", pipeline: F4, buckets: wrong-assumption, triage: bad-metric}
