id: unanimous-wrong-vote
class: reasoning
summary: Every sample adds a credit that should be taken off, so the vote is unanimous and wrong.
worlds: [intake]
basis: scripted
defect: {reader.credits: add}
trigger: [include_a_credit]
visible_at: content
evidence: All the samples give one total, and the lines in their prompt come to another.
next_experiment: Run the vote on lists whose totals are known, with and without a credit.
maps_to: {pipeline: F3, triage: real-failure, buckets: wrong-assumption}
