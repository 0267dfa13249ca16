name: research
summary: Fifteen faults of a pipeline that researches, writes, scores and revises reports.
faults:
  - context-bloat
  - count-retry
  - evaluator-drift
  - evaluator-hallucination
  - fabricated-citations
  - last-round-kept
  - memory-contamination
  - novelty-collapse
  - off-target-queries
  - position-bias
  - revision-cycling
  - revision-overflow
  - revision-regression
  - self-evaluation-bias
  - shallow-synthesis
