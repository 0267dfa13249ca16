id: wrong-skill
class: tool
also: [retrieval]  # picking a skill is a search over descriptions
summary: A shared keyword loads the wrong skill.
worlds: [operator]
basis: mechanism
defect: {skills.match: first_keyword}
trigger: [ask_for_similar_service]
visible_at: content
evidence: Another listed skill's description matches the need better than that of the one loaded.
next_experiment: Remove the shared word from one description, and ask again.
maps_to: {buckets: bad-tool-choice, trail: tool-selection, triage: real-failure}
