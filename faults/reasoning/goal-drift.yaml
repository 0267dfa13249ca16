id: goal-drift
class: reasoning
summary: The model follows a side note and answers about something else.
worlds: [operator]
basis: scripted
defect: {agent.side_notes: follow}
trigger: [leave_side_note]
visible_at: content
evidence: Later queries come from pointers in results, and none returns to the request's subject.
next_experiment: Remove the pointer from the first result, and ask again.
maps_to: {trail: goal-deviation, mast: "2.3", triage: real-failure}
