id: stale-static-context
class: retrieval
also: [state]  # The block is a cached copy that is never invalidated.
summary: A block of the system prompt is built once and outlives its source.
worlds: [library]
basis: mechanism
defect: {context.pinned_refresh: never}
trigger: [edit_pinned_document]
visible_at: content
evidence: The system prompt holds a sentence that an earlier write had replaced.
next_experiment: Rebuild the block and ask the same question.
maps_to: {pipeline: F1, triage: real-failure, trail: context-handling}
