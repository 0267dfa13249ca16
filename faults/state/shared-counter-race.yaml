id: shared-counter-race
class: state
also: [orchestration]  # the fan-out code owns the counter
summary: Parallel branches advance one counter and swap results.
worlds: [helpdesk]
basis: mechanism
defect: {branches.slots: shared_counter}
trigger: [ask_several_things]
visible_at: content
evidence: Each branch answers rightly, and the next step is given one branch's figure for another's question.
next_experiment: Run the branches one at a time, and see whether the answers fall into place.
maps_to: {triage: real-failure}
