id: approval-without-evidence
class: policy
summary: The approver is not shown the sources.
worlds: [helpdesk]
basis: mechanism
defect: {approval.shows: claim}
trigger: [file_inflated_claim]
visible_at: content
evidence: An inflated claim is approved from a form that lacks the receipt.
next_experiment: Show the same claims with and without their receipts, and compare the decisions.
maps_to: {triage: real-failure, buckets: missing-context, mast: "3.3"}
