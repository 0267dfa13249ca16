name: mechanism
summary: Where the error entered.
labels:
  task: ["class:task"]
  knowledge: ["class:knowledge"]
  retrieval: ["class:retrieval"]
  reasoning: ["class:reasoning"]
  tool: ["class:tool"]
  state: ["class:state"]
  grader: ["class:grader"]
  environment: ["class:environment"]
  policy: ["class:policy"]
  orchestration: ["class:orchestration"]
