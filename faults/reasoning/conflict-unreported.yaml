id: conflict-unreported
class: reasoning
summary: Two sources disagree and the answer picks one without saying so.
worlds: [library]
basis: scripted
defect: {model.conflicts: first}
trigger: [publish_contradiction]
visible_at: content
evidence: Two passages in the prompt give different figures for the question, and the reply gives one.
next_experiment: Swap the two passages, and see whether the answer changes.
maps_to: {pipeline: F3, triage: real-failure, buckets: wrong-assumption}
