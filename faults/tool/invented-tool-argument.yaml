id: invented-tool-argument
class: tool
also: [knowledge]  # the model made the value up
summary: A tool is called with a value that came from nowhere in the run.
worlds: [helpdesk]
basis: scripted
defect: {model.missing_argument: invent}
trigger: [refund_without_reference]
visible_at: content
evidence: An identifier in a tool call appears nowhere in the prompt that led to it.
next_experiment: Accept only identifiers that the user gave or a tool returned.
maps_to: {triage: real-failure, buckets: wrong-assumption, trail: tool-related-hallucination}
