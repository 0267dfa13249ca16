id: one-action-as-whole-task
class: orchestration
summary: The loop ends at the first action on a screen, and reports the task as done.
worlds: [operator]
basis: mechanism
defect: {loop.after_action: finish}
trigger: [request_two_clicks]
visible_at: minimal
evidence: A short run ends well on a tool's result, with no model call after it.
next_experiment: Give it a task of two actions, and count those that run.
maps_to: {trail: task-orchestration, mast: "3.1", triage: real-failure}
