id: passage-ignored
class: reasoning
summary: The right passage is in the prompt and the model does not use it.
worlds: [library]
basis: scripted
defect: {model.passages_read: [2, 1]}
trigger: [publish_lookalikes]
visible_at: content
evidence: The model declines although a passage in its short prompt gives the answer.
next_experiment: Move that passage to the front, or send it alone.
maps_to: {pipeline: F3, triage: real-failure, trail: tool-output-misinterpretation}
