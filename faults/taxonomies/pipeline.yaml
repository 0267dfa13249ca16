name: pipeline
summary: The stage of a research pipeline that failed.
labels:
  F1: []
  F2: []
  F3: []
  F4: []
  F5: []
  F6: []
titles:
  F1: retrieval
  F2: planning
  F3: synthesis
  F4: evaluation
  F5: revision
  F6: infrastructure
