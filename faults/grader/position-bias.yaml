id: position-bias
class: grader
summary: The judge favours the report that it reads first, and is asked in one order only.
worlds: [research]
basis: scripted
defect: {editions.compare: one_order}
trigger: [renew_report]
visible_at: minimal
evidence: The report that was shown first is chosen, though the other scores higher.
next_experiment: Swap the two reports and ask again.
maps_to: {pipeline: F4, triage: bad-metric, mast: "3.2"}
