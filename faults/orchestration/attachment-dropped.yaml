id: attachment-dropped
class: orchestration
summary: A picture of a type that the model does not accept is left out of the request, with no error.
worlds: [intake]
basis: mechanism
defect: {attachments.other_types: skip}
trigger: [attach_an_unusual_type]
visible_at: content
evidence: The submission lists an attachment that the extractor's request does not hold.
next_experiment: Submit the same picture as a PNG, and compare the two requests.
maps_to: {triage: real-failure, buckets: missing-context, trail: context-handling}
