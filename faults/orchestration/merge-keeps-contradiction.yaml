id: merge-keeps-contradiction
class: orchestration
summary: Parallel answers that disagree are joined as they are.
worlds: [helpdesk]
basis: mechanism
defect: {branches.merge: all}
trigger: [ask_about_correction]
visible_at: content
evidence: Two branches give different figures for one fact, and the reply states both.
next_experiment: Have the merge prefer the newer source, and ask the same question.
maps_to: {pipeline: F3, triage: real-failure, trail: task-orchestration}
