id: vague-review-query
class: grader
summary: The reviewer searches for the draft in general, so nothing that it finds can contradict a wrong figure.
worlds: [team]
basis: scripted
defect: {reviewer.queries: general}
trigger: [supersede_a_figure]
visible_at: content
evidence: A draft is accepted on a search that names none of its claims.
next_experiment: Require each query to name one claim, and review a draft with a known mistake.
maps_to: {mast: "3.3", pipeline: F4, triage: bad-metric}
