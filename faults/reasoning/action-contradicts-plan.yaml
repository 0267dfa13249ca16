id: action-contradicts-plan
class: reasoning
also: [tool]  # the outcome is a call to the wrong tool
summary: A worker says which tool it will call, and calls a similar one.
worlds: [team]
basis: scripted
defect: {worker.follow_through: similar_tool}
trigger: [ask_for_action]
visible_at: content
evidence: The call that follows a stated plan is to a tool that the plan does not name.
next_experiment: Check each call against the plan before it runs.
maps_to: {mast: "2.6", trail: tool-selection, buckets: bad-tool-choice, triage: real-failure}
