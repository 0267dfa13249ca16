id: passage-below-cutoff
class: retrieval
summary: The passage that holds the answer ranks just under the cutoff.
worlds: [library]
basis: mechanism
defect: {index.top_k: [2, 1]}
trigger: [publish_lookalikes]
visible_at: full
evidence: The model declines, and the answer is in a runner-up behind passages that only name the topic.
next_experiment: Raise top-k and ask the same question.
maps_to: {pipeline: F1, triage: real-failure, buckets: missing-context, trail: poor-information-retrieval}
