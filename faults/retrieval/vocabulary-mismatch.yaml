id: vocabulary-mismatch
class: retrieval
summary: A question uses a synonym that keyword search cannot match.
worlds: [library]
basis: mechanism
defect: {search.method: keyword}
trigger: [ask_in_other_words]
visible_at: content
evidence: A search by keyword alone finds no answer, and the same user gets one by rewording the question.
next_experiment: Ask again in the document's own words, and compare what is retrieved.
maps_to: {pipeline: F1, triage: real-failure, buckets: missing-context, trail: poor-information-retrieval}
