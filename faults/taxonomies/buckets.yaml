name: buckets
summary: Four buckets for sorting an agent's failed runs.
labels:
  wrong-assumption: []
  missing-context: []
  ignored-rule: []
  bad-tool-choice: []
