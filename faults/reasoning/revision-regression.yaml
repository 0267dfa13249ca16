id: revision-regression
class: reasoning
summary: A revision rewrites the draft for its weakest dimension and loses more on another.
worlds: [research]
basis: scripted
defect: {reviser.edit: rewrite_for_weakest}
trigger: [rush_first_draft]
visible_at: minimal
evidence: From one round to the next, one dimension rises and the total falls.
next_experiment: Ask for edits to the flagged findings alone, and compare the rounds.
maps_to: {pipeline: F5, triage: real-failure}
