name: core
summary: Eighteen faults of a helpdesk, which between them cover all ten classes.
faults:
  - concurrent-sessions
  - crash-repeats-work
  - cross-user-state
  - endless-cycle
  - incomplete-checkpoint
  - invented-tool-argument
  - rate-limit-burst
  - retry-storm
  - rule-applied-backward
  - stale-index
  - torn-checkpoint
  - unauthorized-action
  - unreachable-node
  - unstated-rule
  - unsupported-claim
  - valid-answer-rejected
  - worker-start-failure
  - wrong-edge
