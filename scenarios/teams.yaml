name: teams
summary: Nineteen faults of a team of agents, each with an agent that is responsible.
faults:
  - action-contradicts-plan
  - action-misattributed
  - agents-deadlock
  - clarification-skipped
  - conversation-reset
  - draft-instructs-reviewer
  - information-withheld
  - overlapping-workers
  - role-exceeds-budget
  - role-violation
  - runaway-spawning
  - supervisor-never-converges
  - task-claimed-twice
  - team-budget-partial-answer
  - unknown-handoff-target
  - unwritten-state-read
  - vague-review-query
  - verdict-without-evidence
  - worker-dropped-at-merge
