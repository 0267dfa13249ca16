id: lost-approval-decision
class: state
summary: A decision is stored where the resumed run does not read.
worlds: [helpdesk]
basis: mechanism
defect: {approval.decisions: by_run}
trigger: [restart_during_approval]
visible_at: content
evidence: A claim has been decided, and every later poll still lists it as pending.
next_experiment: File decisions under the claim, and restart the worker during a pause again.
maps_to: {pipeline: F6, triage: real-failure}
