id: missing-edge-guessed
class: knowledge
summary: The graph has no path to the answer and the model supplies one.
worlds: [library]
basis: scripted
defect: {model.missing_link: guess}
trigger: [ask_past_the_graph]
visible_at: content
evidence: The graph query stops short of its last relation, and the reply names something that is not in the prompt.
next_experiment: Ask about another entity that lacks the second hop, and see whether the reply says so.
maps_to: {pipeline: F3, triage: real-failure, buckets: wrong-assumption, trail: language-only-hallucination}
