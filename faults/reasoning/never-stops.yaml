id: never-stops
class: reasoning
summary: The model goes on searching after it has the answer, until the turns run out.
worlds: [operator]
basis: scripted
defect: {agent.stopping: never}
trigger: [ask_for_long_tally]
visible_at: content
evidence: After the last page, further calls return only rows that the model already has.
next_experiment: State in the prompt when the task is complete, and count the calls.
maps_to: {trail: resource-abuse, mast: "1.5", triage: real-failure}
