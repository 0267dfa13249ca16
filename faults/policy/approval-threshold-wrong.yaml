id: approval-threshold-wrong
class: policy
summary: Risky items pass under the approval threshold.
worlds: [helpdesk]
basis: mechanism
defect: {approval.threshold: [1000, 5000, 50000]}
trigger: [file_inflated_claim]
visible_at: content
evidence: A claim for more than its receipt is paid without a pause.
next_experiment: Sample the claims that did not pause, and check them against their receipts.
maps_to: {triage: real-failure}
