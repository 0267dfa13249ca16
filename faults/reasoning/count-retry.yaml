id: count-retry
class: reasoning
also: [orchestration]  # the pipeline chooses to have the draft written again
summary: A draft with the wrong number of findings is written again, and the retry meets the count without analysis.
worlds: [research]
basis: scripted
defect: {writer.wrong_count: write_again}
trigger: [ask_counted_list]
visible_at: minimal
evidence: The draft that follows a second writer call has no depth.
next_experiment: Remove the surplus item from the first draft and score that.
maps_to: {pipeline: F3, triage: real-failure}
