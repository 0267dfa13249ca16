id: context-rot
class: reasoning
summary: The model overlooks facts as a prompt that still fits grows long.
worlds: [library]
basis: scripted
defect: {model.attention_tokens: [450, 400]}
trigger: [paste_long_notes]
visible_at: content
evidence: The model misses an answer that is in a long prompt, and misses none in short ones.
next_experiment: Ask the same question with only the passages that it needs.
maps_to: {pipeline: F3, triage: real-failure, trail: context-handling}
