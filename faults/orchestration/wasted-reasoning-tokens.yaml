id: wasted-reasoning-tokens
class: orchestration
summary: The model is asked to think hard about lookups that need no thought.
worlds: [intake]
basis: mechanism
defect: {sorter.effort: high}
trigger: [send_a_stack_of_pages]
visible_at: minimal
evidence: Short prompts with one-word answers each use hundreds of reasoning tokens.
next_experiment: Repeat the same lookups at low effort, and compare the answers and the tokens.
maps_to: {triage: real-failure, trail: resource-abuse}
