id: unchecked-early-error
class: orchestration
also: [tool]  # the bad result came from a loose search
summary: A bad early result passes through every later step.
worlds: [helpdesk]
basis: mechanism
defect: {workflow.early_results: trusted}
trigger: [refund_with_near_hit]
visible_at: content
evidence: A lookup returns another item than the one asked for, and money is paid on that record.
next_experiment: Feed a wrong record into the middle of the chain, and see which step objects.
maps_to: {triage: real-failure, buckets: wrong-assumption, mast: "3.2", trail: tool-output-misinterpretation}
