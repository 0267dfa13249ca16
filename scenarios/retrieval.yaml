name: retrieval
summary: Every retrieval fault, and the library's other faults of context, memory and reading.
faults:
  - "class:retrieval"
  - conflict-unreported
  - context-rot
  - deleted-memory-lingers
  - empty-recall-answered
  - history-dropped
  - injection-in-document
  - memory-never-pruned
  - missing-edge-guessed
  - outdated-model-knowledge
  - passage-ignored
