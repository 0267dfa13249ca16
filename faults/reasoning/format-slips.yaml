id: format-slips
class: reasoning
summary: The model keeps to JSON on short documents and answers long ones in prose.
worlds: [intake]
basis: scripted
defect: {reader.long_documents: in_prose}
trigger: [send_a_long_document]
visible_at: content
evidence: Every reply on a long document lacks JSON, even after the model is told.
next_experiment: Score the format apart from the values, by length of document.
maps_to: {triage: real-failure, buckets: ignored-rule, mast: "1.1", trail: formatting}
