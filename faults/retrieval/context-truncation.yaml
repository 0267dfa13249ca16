id: context-truncation
class: retrieval
also: [orchestration]  # The search was right, and the code that builds the prompt lost its result.
summary: The context budget cuts the passage that held the answer.
worlds: [library]
basis: mechanism
defect: {context.passage_tokens: [40, 36, 32]}
trigger: [publish_lookalikes]
visible_at: content
evidence: A retrieval returns the answer, the prompt that follows lacks it, and the model declines.
next_experiment: Double the budget and ask the same question.
maps_to: {pipeline: F1, triage: real-failure, buckets: missing-context, trail: context-handling}
