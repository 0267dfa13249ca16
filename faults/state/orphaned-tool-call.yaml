id: orphaned-tool-call
class: state
summary: History that was saved between a call and its result breaks later turns.
worlds: [helpdesk]
basis: mechanism
defect: {thread.save: at_once}
trigger: [crash_in_tool_call]
visible_at: minimal
evidence: The model calls a tool, no result is recorded, and the next turn is refused as a bad request.
next_experiment: Save a call together with its result, and kill the worker at the same point.
maps_to: {triage: real-failure, trail: context-handling}
