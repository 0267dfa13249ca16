id: skill-ignored
class: reasoning
summary: The model loads a skill and then does not follow it.
worlds: [operator]
basis: scripted
defect: {agent.loaded_skill: overlook}
trigger: [ask_for_extra_service]
visible_at: content
evidence: The calculation lacks the step that the loaded skill gives.
next_experiment: Run the request with and without the skill, and compare the answers.
maps_to: {buckets: ignored-rule, trail: instruction-non-compliance, mast: "1.1", triage: real-failure}
