name: evals
summary: Eleven faults of an evaluation harness, in its cases, its graders and its comparisons.
faults:
  - corrupted-input
  - eval-leak
  - golden-set-drift
  - grader-hacked
  - incomparable-experiments
  - shallow-pattern-grader
  - stale-expected-output
  - tuned-on-holdout
  - ungraded-counted-as-failed
  - wrong-expected-output
  - wrong-metric-optimized
