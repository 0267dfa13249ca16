id: action-misattributed
class: state
summary: The audit log names whichever worker last claimed a task, so one agent's action is logged under another.
worlds: [team]
basis: mechanism
defect: {audit_log.actor: last_claimant}
trigger: [ask_for_action]
visible_at: content
evidence: An action's log entry names an agent other than the one whose span holds the call.
next_experiment: Run two workers at once, and pass the caller's name with each action.
maps_to: {triage: real-failure}
