id: history-dropped
class: state
summary: A follow-up is sent to the model without the earlier turns.
worlds: [library]
basis: mechanism
defect: {context.history_turns: 0}
trigger: [ask_follow_up]
visible_at: content
evidence: The prompt of a later turn holds nothing of the turn before, and the model asks what is meant.
next_experiment: Send the earlier turns with the same follow-up.
maps_to: {triage: real-failure, buckets: missing-context, trail: context-handling, mast: "1.4"}
