id: revision-cycling
class: reasoning
also: [orchestration]  # nothing stops the loop when the scores repeat
summary: The writer hands back the same draft whatever the feedback, and the loop runs to its cap.
worlds: [research]
basis: scripted
defect: {reviser.edit: resubmit, rounds.stop: at_cap}
trigger: [rush_first_draft]
visible_at: minimal
evidence: Three or more rounds in a row have the same five scores.
next_experiment: Compare the drafts of two rounds, and stop the loop when a round gains nothing.
maps_to: {pipeline: F5, triage: real-failure, mast: "1.3", trail: resource-abuse}
