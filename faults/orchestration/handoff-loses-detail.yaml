id: handoff-loses-detail
class: orchestration
summary: A qualifier is dropped between two steps.
worlds: [helpdesk]
basis: mechanism
defect: {router.handoff: route_only}
trigger: [refund_with_wish]
visible_at: content
evidence: The router's reply holds the customer's wish, and a later tool call goes against it.
next_experiment: Compare what the first step read with what the last step was given.
maps_to: {triage: real-failure, buckets: missing-context, mast: "2.4", trail: context-handling}
