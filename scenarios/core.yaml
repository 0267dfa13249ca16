name: core
summary: Eighteen faults of a helpdesk, which cover all ten classes. One also runs in the library.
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
