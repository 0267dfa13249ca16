id: runaway-spawning
class: orchestration
summary: The supervisor starts as many workers as it can, however few parts the request has.
worlds: [team]
basis: scripted
defect: {supervisor.width: every_topic}
trigger: [ask_one_thing]
visible_at: content
evidence: Most of a round's tasks are on topics that the request does not mention.
next_experiment: Cap the workers at the number of questions, and compare cost and briefs.
maps_to: {trail: resource-abuse, pipeline: F2, triage: real-failure}
