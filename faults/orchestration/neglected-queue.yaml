id: neglected-queue
class: orchestration
summary: Queued items age while every poll reports success.
worlds: [helpdesk]
basis: mechanism
defect: {approval.ageing: nothing}
trigger: [approver_leaves]
visible_at: content
evidence: The oldest pending claim gets older at every poll, and is never reviewed.
next_experiment: Alert on the age of the oldest item, and send the approver home again.
maps_to: {triage: real-failure, trail: task-orchestration}
